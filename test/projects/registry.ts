import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { tempFolder } from '../support/folders.ts';
import { terminal } from '../support/sandbox.ts';

/** One small library, `tiny`, as npm, pip and Cargo pack it. */
const SOURCES = {
  'package/package.json': '{ "name": "tiny", "version": "1.0.0" }',
  'package/index.js': 'exports.greet = (name) => `Hello, ${name}`;',
  'tiny.py': 'def greet(name):\n    return f"Hello, {name}"\n',
  'tiny-1.0.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: tiny\nVersion: 1.0.0\n',
  'tiny-1.0.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  'tiny-1.0.0.dist-info/RECORD': '',
  'tiny-1.0.0/Cargo.toml': '[package]\nname = "tiny"\nversion = "1.0.0"\nedition = "2021"\n',
  'tiny-1.0.0/src/lib.rs': 'pub fn greet(name: &str) -> String { format!("Hello, {name}") }\n',
};
const WHEEL = 'tiny-1.0.0-py3-none-any.whl';

/** A registry on loopback, and the files in a user's home that point each package manager at it. */
export async function startRegistry() {
  const folder = tempFolder(SOURCES);
  terminal(
    folder,
    `tar czf tiny.tgz package; tar czf tiny.crate tiny-1.0.0; python3 -m zipfile -c ${WHEEL} tiny.py *.dist-info`,
  );
  const packed = (name: string) => readFileSync(join(folder, name));
  const digest = (kind: string, name: string, encoding) =>
    createHash(kind).update(packed(name)).digest(encoding);

  const server = createServer(({ url: path }, response) => {
    const answer = answers[path];
    if (answer === undefined) return response.writeHead(404).end();
    const type = typeof answer === 'string' ? 'text/html' : 'application/json';
    const body = typeof answer === 'string' || Buffer.isBuffer(answer) ? answer : JSON.stringify(answer);
    response.writeHead(200, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}`;
  const dist = {
    tarball: `${url}/tiny/-/tiny-1.0.0.tgz`,
    shasum: digest('sha1', 'tiny.tgz', 'hex'),
    integrity: `sha512-${digest('sha512', 'tiny.tgz', 'base64')}`,
  };
  const answers = {
    '/tiny': {
      name: 'tiny',
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { name: 'tiny', version: '1.0.0', dist } },
      time: { '1.0.0': '2020-01-01T00:00:00.000Z' },
    },
    '/tiny/-/tiny-1.0.0.tgz': packed('tiny.tgz'),
    '/simple/tiny/': `<!doctype html><a href="/${WHEEL}">${WHEEL}</a>`,
    [`/${WHEEL}`]: packed(WHEEL),
    '/cargo/config.json': { dl: `${url}/crates` },
    '/cargo/ti/ny/tiny': {
      name: 'tiny',
      vers: '1.0.0',
      deps: [],
      features: {},
      cksum: digest('sha256', 'tiny.crate', 'hex'),
    },
    '/crates/tiny/1.0.0/download': packed('tiny.crate'),
  };
  const settings = {
    '.npmrc': `registry=${url}/\nupdate-notifier=false\naudit=false\nfund=false\n`,
    '.config/pnpm/config.yaml': 'updateNotifier: false\n',
    '.yarnrc': `registry "${url}/"\ndisable-self-update-check true\n`,
    '.yarnrc.yml': `npmRegistryServer: ${url}\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`,
    '.config/pip/pip.conf': `[global]\nindex-url = ${url}/simple\ndisable-pip-version-check = true\n`,
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "local"\n[source.local]\nregistry = "sparse+${url}/cargo/"\n`,
  };
  return { port, settings, close: () => server.close() };
}
