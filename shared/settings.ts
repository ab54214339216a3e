import { z } from 'zod';

export const settingsSchema = z.object({
  /** Recorded with each decision. It starts as the OS account's name. */
  reviewer: z.string().trim().min(1).max(100),
  /** How long a request waits for a person. */
  approvalMinutes: z.int().min(1).max(480),
  tokenDays: z.int().min(1).max(365),
  notifications: z.boolean(),
  /** Whether the prompts and last replies that clients pass on are kept. Turning it off erases them. */
  keepPrompts: z.boolean(),
  /** Records older than this, or beyond this size, are pruned. Null keeps them. */
  retentionDays: z.int().min(1).max(36_500).nullable(),
  retentionMiB: z.int().min(16).max(10_000_000).nullable(),
  /** For each authority, the P95 in milliseconds past which an alert is raised. */
  slowMs: z.record(z.string().max(50), z.int().positive()),
});

export type Settings = z.output<typeof settingsSchema>;
