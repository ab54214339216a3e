import { existsSync, readFileSync } from 'node:fs';
import { getCACertificates } from 'node:tls';

/** The certificate authorities that the user trusts: Node's, the system's, and those that their environment names. */
export function authoritiesOf(env: NodeJS.ProcessEnv): string[] {
  // The packaged app's Node is built not to read these variables itself.
  const named = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap((file) =>
    file && existsSync(file) ? readFileSync(file, 'utf8') : [],
  );
  return [...getCACertificates('default'), ...getCACertificates('system'), ...named];
}
