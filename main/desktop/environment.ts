import type { Clock } from '../../shared/clock';
import { messageOf } from '../../shared/errors';
import { trustCertificatesIn } from '../base/net/certificates';
import { lacksLoginEnvironment, loginEnvironment } from '../platform/login-environment';

/** Makes `env` what it would be for a program that is started in a terminal. Gives what a person must be told, if it cannot. */
export async function completeEnvironment(env: NodeJS.ProcessEnv, clock: Clock): Promise<string | undefined> {
  const known = env.NODE_EXTRA_CA_CERTS;
  // The packaged app's fuses remove that variable, so the `reins` command also gives it under this name.
  if (env.REINS_EXTRA_CA_CERTS) env.NODE_EXTRA_CA_CERTS = env.REINS_EXTRA_CA_CERTS;
  const problem = lacksLoginEnvironment()
    ? await loginEnvironment(env, clock).then((taken) => void Object.assign(env, taken), messageOf)
    : undefined;
  try {
    if (env.NODE_EXTRA_CA_CERTS !== known) trustCertificatesIn(env.NODE_EXTRA_CA_CERTS);
    return problem;
  } catch (error) {
    return `The certificates in ${env.NODE_EXTRA_CA_CERTS} cannot be used: ${messageOf(error)}`;
  }
}
