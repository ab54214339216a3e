import { generateKeyPairSync, hash, randomBytes, sign } from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';
import { type Assertion, challengeOf, type Passkey, type Statement } from '../../shared/team/passkey';

type Cbor = Parameters<typeof isoCBOR.encode>[0];

const FLAGS = { present: 0x01, verified: 0x04 };
const encoded = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64url');

/** A passkey that lives in memory, for the demo's scripted people. */
export class SoftwarePasskey {
  readonly passkey: Passkey;
  private readonly pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });

  constructor(
    private readonly origin: string,
    label = 'Scripted',
  ) {
    const point = this.pair.publicKey.export({ format: 'der', type: 'spki' }).subarray(-64);
    // COSE's labels for the key's type, algorithm, curve and coordinates: an ES256 key on P-256.
    const key = new Map<number, Cbor>([
      [1, 2],
      [3, -7],
      [-1, 1],
      [-2, new Uint8Array(point.subarray(0, 32))],
      [-3, new Uint8Array(point.subarray(32))],
    ]);
    this.passkey = { id: encoded(randomBytes(16)), key: encoded(isoCBOR.encode(key)), label };
  }

  sign(statement: Statement, { verified = true } = {}): Assertion {
    const data = this.authenticatorData(verified ? FLAGS.verified : 0);
    const client = this.clientData('webauthn.get', challengeOf(statement));
    const signed = Buffer.concat([data, hash('sha256', client, 'buffer')]);
    return {
      passkey: this.passkey.id,
      authenticator_data: encoded(data),
      client_data: encoded(client),
      signature: encoded(sign('sha256', signed, this.pair.privateKey)),
    };
  }

  private authenticatorData(flags: number): Buffer {
    const site = hash('sha256', new URL(this.origin).hostname, 'buffer');
    return Buffer.concat([site, Buffer.of(FLAGS.present | flags), Buffer.alloc(4)]);
  }

  private clientData(type: string, challenge: string): Buffer {
    return Buffer.from(JSON.stringify({ type, challenge, origin: this.origin }));
  }
}
