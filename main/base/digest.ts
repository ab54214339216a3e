import { hash, randomBytes, randomUUID } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data);
}

/** 32 hex digits. UUIDs come from a cached pool of entropy, which makes them the quickest source. */
export function randomId(): string {
  return randomUUID().replaceAll('-', '');
}

/** 192 random bits behind a prefix by which the redactor knows it. */
export function randomToken(prefix: string): string {
  return prefix + randomBytes(24).toString('base64url');
}
