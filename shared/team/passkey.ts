import { z } from 'zod';
import { digestOf } from './digest';

const base64url = (most: number) => z.base64url().min(1).max(most);

export const passkeySchema = z.strictObject({
  /** WebAuthn's credential id. */
  id: base64url(1400),
  /** A COSE key. */
  key: base64url(4000),
  /** What its owner calls it, such as "Phone". */
  label: z.string().trim().min(1).max(100),
});
export type Passkey = z.output<typeof passkeySchema>;

/** What WebAuthn gives when a passkey signs. */
export const assertionSchema = z.strictObject({
  passkey: passkeySchema.shape.id,
  authenticator_data: base64url(2000),
  client_data: base64url(2000),
  signature: base64url(8000),
});
export type Assertion = z.output<typeof assertionSchema>;

/** What a passkey is asked to sign. The purpose is signed too, so signing in can never pass for approving. */
export interface Statement {
  purpose: 'sign-in' | 'entry' | 'decision';
  text: string;
}

/** WebAuthn's challenge, in base64url. Its bytes are the 64 hex digits of the statement's digest. */
export const challengeOf = ({ purpose, text }: Statement) =>
  btoa(digestOf(`reins-${purpose}:${text}`)).replaceAll('=', '');

/** Twelve digits that a person and an admin compare, so that nobody slips in a passkey under that person's name. */
export const checkCodeOf = ({ key }: Pick<Passkey, 'key'>) =>
  digestOf(`reins-passkey:${key}`)
    .slice(0, 12)
    .toUpperCase()
    .replace(/.{4}(?!$)/g, '$& ');
