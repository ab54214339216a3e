import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { sha256 } from '../../base/digest';
import type { Head } from './chain';

/** What DER puts before the 32 bytes of an Ed25519 key. */
const DER = { private: '302e020100300506032b657004220420', public: '302a300506032b6570032100' };

export interface SignedHead extends Head {
  signature: string;
}

/** What a signature is for is part of what is signed, so one kind can never pass for another. */
export function statementOf(purpose: 'checkpoint' | 'pruned' | 'erased', { seq, link }: Head): string {
  return `reins-${purpose}:${seq}:${link}`;
}

export class Signer {
  /** 32 bytes, in hex. */
  readonly publicKey: string;
  private readonly key: KeyObject;

  constructor(seed: Uint8Array) {
    this.key = createPrivateKey({
      key: Buffer.concat([Buffer.from(DER.private, 'hex'), seed]),
      format: 'der',
      type: 'pkcs8',
    });
    this.publicKey = createPublicKey(this.key)
      .export({ format: 'der', type: 'spki' })
      .toString('hex')
      .slice(DER.public.length);
  }

  sign(message: string): string {
    return sign(null, Buffer.from(message), this.key).toString('hex');
  }

  signHead(purpose: 'checkpoint' | 'pruned', { seq, link }: Head): SignedHead {
    return { seq, link, signature: this.sign(statementOf(purpose, { seq, link })) };
  }
}

export function verifierOf(publicKey: string): (message: string, signature: string) => boolean {
  const key = createPublicKey({
    key: Buffer.from(DER.public + publicKey, 'hex'),
    format: 'der',
    type: 'spki',
  });
  return (message, signature) =>
    /^[0-9a-f]{128}$/.test(signature) &&
    verify(null, Buffer.from(message), key, Buffer.from(signature, 'hex'));
}

export function fingerprintOf(publicKey: string): string {
  return sha256(Buffer.from(publicKey, 'hex'));
}
