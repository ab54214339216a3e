import { z } from 'zod';

export const settingsSchema = z.object({
  /** Recorded with each decision. It starts as the OS account's name. */
  reviewer: z.string().trim().min(1).max(100),
  /** How long a request waits for a person. */
  approvalMinutes: z.int().min(1).max(480),
  tokenDays: z.int().min(1).max(365),
  notifications: z.boolean(),
});

export type Settings = z.output<typeof settingsSchema>;
