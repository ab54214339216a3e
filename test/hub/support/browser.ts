import { chromium } from 'playwright-core';
import { which } from '../../support/needs.ts';

export const launchChromium = () => chromium.launch({ executablePath: which('chromium') });

/** Gives a page an authenticator that verifies its user. It holds the `SoftwarePasskey`, if one is given. */
export async function addAuthenticator(page, key = undefined) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('WebAuthn.enable');
  const { authenticatorId } = await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  if (key) {
    const credentialId = Buffer.from(key.passkey.id, 'base64url').toString('base64');
    await devtools.send('WebAuthn.addCredential', {
      authenticatorId,
      credential: {
        credentialId,
        userHandle: credentialId,
        isResidentCredential: true,
        rpId: new URL(key.origin).hostname,
        privateKey: key.pair.privateKey.export({ format: 'der', type: 'pkcs8' }).toString('base64'),
        signCount: 0,
      },
    });
  }
  const setVerified = (isUserVerified: boolean) =>
    devtools.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified });
  return { setVerified };
}

/** A page at `url`, in a browser profile of its own. It has the person's passkey, and their sign-in if they have a `credential`. */
export async function openPage(browser, url: string, person = {}, viewport = { width: 1180, height: 720 }) {
  const localStorage = person.credential ? [{ name: 'reins.credential', value: person.credential }] : [];
  const storageState = { cookies: [], origins: [{ origin: new URL(url).origin, localStorage }] };
  const context = await browser.newContext({ viewport, storageState });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  await addAuthenticator(page, person.key);
  await page.goto(url);
  return page;
}
