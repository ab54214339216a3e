import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { connect, createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { readText, tempFolder } from '../../../test/support/folders.ts';
import { needs } from '../../../test/support/needs.ts';
import { trustCertificatesIn } from './certificates.ts';

test.runIf(needs('certificates', { openssl: 'openssl' }))(
  'an authority can be trusted after the start',
  async () => {
    const cwd = tempFolder();
    const request =
      'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', request.split(' '), { cwd, stdio: 'pipe' });
    const server = createServer({ key: readText(cwd, 'key'), cert: readText(cwd, 'cert') }, (socket) =>
      socket.end(),
    );
    onTestFinished(() => void server.close());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const reach = () => once(connect(server.address().port, '127.0.0.1').resume(), 'end');

    await expect(reach()).rejects.toThrow(/self.signed/);
    trustCertificatesIn(join(cwd, 'cert'));
    await expect(reach()).resolves.toEqual([]);
  },
);
