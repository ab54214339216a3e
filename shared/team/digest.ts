import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';

/** SHA-256, in hex. A reviewer's browser, the hub and a device must all arrive at the same one. */
export const digestOf = (text: string) => bytesToHex(sha256(utf8ToBytes(text)));

export const digestSchema = z.string().regex(/^[0-9a-f]{64}$/);
