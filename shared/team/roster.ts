import { z } from 'zod';
import { passkeySchema } from './passkey';

export const TEAM_ROLES = ['admin', 'reviewer', 'auditor', 'member'] as const;
export type TeamRole = (typeof TEAM_ROLES)[number];

export const personId = z.string().regex(/^[0-9a-f]{32}$/);
export const displayName = z.string().trim().min(1).max(100);
export const groupName = z
  .string()
  .regex(
    /^[\p{Ll}\p{Lo}\d][\p{Ll}\p{Lo}\p{M}\d._-]{0,49}$/u,
    'must be one word in lower case, such as platform',
  );

/** Two names with the same key would pass for each other. */
export const nameKey = (name: string) => name.normalize('NFKC').toLowerCase();

export const MOST_PASSKEYS = 10;

/** A person on the roster. */
export const teammateSchema = z.strictObject({
  id: personId,
  name: displayName,
  role: z.enum(TEAM_ROLES),
  /** They count for reviewers and admins only. */
  groups: z.array(groupName).max(50),
  passkeys: z.array(passkeySchema).max(MOST_PASSKEYS),
  /** Who they are to the team's OpenID Connect provider. It signs them in, and never decides. */
  account: z.strictObject({ issuer: z.string().max(500), subject: z.string().max(255) }).optional(),
});
export type Teammate = z.output<typeof teammateSchema>;
