import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

export type SigningKey = string | Uint8Array;

/** HMAC-SHA-256, in hex. */
export function sign(message: string, key: SigningKey): string {
  return bytesToHex(hmac(sha256, typeof key === 'string' ? utf8ToBytes(key) : key, utf8ToBytes(message)));
}

/** Compares under a second HMAC, so the time taken says nothing about the right signature. */
export function verify(message: string, signature: string, key: SigningKey): boolean {
  return sign(sign(message, key), key) === sign(signature, key);
}
