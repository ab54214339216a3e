import { decodePartialCBOR } from '@levischuck/tiny-cbor';
import {
  base64URLStringToBuffer,
  bufferToBase64URLString,
  startAuthentication,
  startRegistration,
} from '@simplewebauthn/browser';
import { browserName } from '../../shared/browser-name';
import { type Change, draftEntry, type LogHead } from '../../shared/team/entries';
import { type Assertion, challengeOf, type Passkey, type Statement } from '../../shared/team/passkey';
import { call } from '../console/transport';
import { hubStatus } from './hub-status';

/** COSE's numbers for ES256, Ed25519 and RS256. */
const ALGORITHMS = [-7, -8, -257];
/** Where WebAuthn's authenticator data has the credential's id. The public key follows that. */
const ID_OFFSET = 55;

const randomText = () => bufferToBase64URLString(crypto.getRandomValues(new Uint8Array(16)).buffer);

export const defaultLabel = () => browserName(navigator.userAgent);

/** The key is read here, from the authenticator's own answer, so its check code owes nothing to the hub. */
export async function createPasskey(name: string, existing: string[] = []): Promise<Passkey> {
  const { id, response } = await startRegistration({
    optionsJSON: {
      rp: { name: 'Reins' },
      // A new handle each time, since an authenticator replaces a passkey that has the same one.
      user: { id: randomText(), name, displayName: name },
      challenge: randomText(),
      pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: 'public-key', alg })),
      authenticatorSelection: { residentKey: 'required', userVerification: 'required' },
      excludeCredentials: existing.map(described),
    },
  }).catch(explain);
  if (!response.authenticatorData) throw new Error('This browser is too old to make a passkey for Reins.');
  const rest = base64URLStringToBuffer(response.authenticatorData).slice(
    ID_OFFSET + base64URLStringToBuffer(id).byteLength,
  );
  const [, keyLength] = decodePartialCBOR(new Uint8Array(rest), 0);
  return { id, key: bufferToBase64URLString(rest.slice(0, keyLength)), label: defaultLabel() };
}

/** Asks one of these passkeys to sign: by default, the person's own. Given an empty list, the browser offers all that it has. */
export async function signWithPasskey(statement: Statement, among = ownPasskeys()): Promise<Assertion> {
  const { id, response } = await startAuthentication({
    optionsJSON: {
      challenge: challengeOf(statement),
      userVerification: 'required',
      allowCredentials: among.map(({ id }) => described(id)),
    },
  }).catch(explain);
  const { authenticatorData: authenticator_data, clientDataJSON: client_data, signature } = response;
  return { passkey: id, authenticator_data, client_data, signature };
}

/** Signs a change as the next entry after `head`, which is the state of the team that the admin was shown. */
export async function appendToLog(change: Change, head: LogHead = hubStatus().team.head): Promise<void> {
  const statement = draftEntry(head, hubStatus().me.id, change, Date.now());
  await call('appendEntry', { entry: { body: statement.text, assertion: await signWithPasskey(statement) } });
}

function ownPasskeys(): Passkey[] {
  const { passkeys } = hubStatus().me;
  if (passkeys.length === 0)
    throw new Error('This needs a passkey, and you have none yet. Add one in Account.');
  return passkeys;
}

const described = (id: string) => ({ id, type: 'public-key' as const });

function explain(error: unknown): never {
  const name = error instanceof Error ? error.name : '';
  if (name === 'InvalidStateError')
    throw new Error('This device already has one of your passkeys. Use another.');
  if (name === 'NotAllowedError' || name === 'AbortError')
    throw new Error(
      'No passkey was used, so nothing has changed. It was cancelled, or this device has none that fits.',
    );
  throw error;
}
