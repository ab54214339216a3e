import { type Assertion, challengeOf, type Passkey, type Statement } from './passkey';

/** Whether one of these passkeys signed the statement, on a page of that origin, after verifying its user. */
export async function isSignedBy(
  passkeys: readonly Passkey[],
  origin: string,
  statement: Statement,
  assertion: Assertion,
): Promise<boolean> {
  const passkey = passkeys.find(({ id }) => id === assertion.passkey);
  if (!passkey) return false;
  // It is large, and a device with no team never needs it.
  const [{ verifyAuthenticationResponse }, { isoBase64URL }] = await Promise.all([
    import('@simplewebauthn/server'),
    import('@simplewebauthn/server/helpers'),
  ]);
  const { id, key } = passkey;
  const { authenticator_data: authenticatorData, client_data: clientDataJSON, signature } = assertion;
  return verifyAuthenticationResponse({
    response: {
      id,
      rawId: id,
      type: 'public-key',
      clientExtensionResults: {},
      response: { authenticatorData, clientDataJSON, signature },
    },
    expectedChallenge: challengeOf(statement),
    expectedOrigin: origin,
    expectedRPID: new URL(origin).hostname,
    // Each statement is unique, so no counter is needed against replays, and synced passkeys keep none.
    credential: { id, publicKey: isoBase64URL.toBuffer(key), counter: 0 },
    requireUserVerification: true,
  }).then(
    ({ verified }) => verified,
    () => false,
  );
}
