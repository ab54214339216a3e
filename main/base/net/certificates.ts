import { existsSync, readFileSync } from 'node:fs';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';

/** Does for this thread what Node does with NODE_EXTRA_CA_CERTS, where it was not given that variable as it started. */
export function trustCertificatesIn(file: string | undefined): void {
  if (!file || !existsSync(file)) return;
  const named = readFileSync(file, 'utf8').match(
    /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
  );
  setDefaultCACertificates([...getCACertificates('default'), ...(named ?? [])]);
}
