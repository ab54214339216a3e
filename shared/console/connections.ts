import { z } from 'zod';
import { id, takes } from './method';

const name = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9_-]{0,49}$/, 'must be up to 50 letters, digits, dashes and underscores');
const url = z.string().trim().min(1).max(2000);

/** Where there is no keychain, a secret lasts for the run, or comes from this environment variable. */
interface SecretState {
  hasSecret: boolean;
  variable: string;
}

export interface CredentialView extends SecretState {
  name: string;
  origin: string;
  header: string;
  /** Put before the secret, such as `Bearer`. */
  scheme: string;
}

export interface DatabaseView extends SecretState {
  name: string;
  engine: 'sqlite' | 'postgres';
  /** A file, or a URL without its password. */
  location: string;
  /** The root of the one workspace whose agents may use it. Absent for all. */
  workspace?: string;
  /** Its role can reach the server's files or programs even from a read-only transaction, so reads ask too. */
  privileged: boolean;
}

// Saving under a name that exists replaces it. Secrets are never read back.

export const originMethods = {
  origins: takes({})
    .gives<{ credentials: CredentialView[]; fallbacks: { origin: string; fallback: string }[] }>()
    .refreshedBy('origins'),
  saveCredential: takes({
    name,
    origin: url,
    header: z
      .string()
      .trim()
      .regex(/^[\w-]{1,100}$/, 'must be up to 100 letters, digits and dashes')
      .default('Authorization'),
    scheme: z
      .string()
      .trim()
      .regex(/^[\w-]{0,50}$/, 'must be one word, such as Bearer, or none')
      .default('Bearer'),
    /** Shorter ones could not be masked. */
    secret: z
      .string()
      .trim()
      .regex(/^[\x20-\x7e]{8,8000}$/, 'must be 8 or more printable ASCII characters')
      .optional(),
  }).gives(),
  removeCredential: takes({ name }).gives(),
  /** Null removes it. */
  setFallback: takes({ origin: url, fallback: url.nullable() }).gives(),
};

export const databaseMethods = {
  databases: takes({}).gives<DatabaseView[]>().refreshedBy('databases'),
  /** `location` is the full path of a SQLite file or a postgres:// URL. It is tried before it is saved. */
  saveDatabase: takes({
    name,
    location: url,
    password: z.string().max(1000).optional(),
    workspaceId: id.optional(),
  }).gives(),
  removeDatabase: takes({ name }).gives(),
};
