import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromSource } from './from-source.ts';
import { figure, report, scratch } from './harness.ts';

const SIZE = 4 * 2 ** 20;
const KEYS = 2400;

/** Ordinary code, then texts that are made to slow each finder down. */
const TEXTS = {
  code: readFileSync(join(import.meta.dirname, '../../main/core/gate/open-trace.ts'), 'utf8'),
  labels: 'token="a1 password=',
  keywords: 'key',
  flags: 'curl mysql ',
  quotes: "curl \\''",
  urls: '://a:',
  prefixes: 'a',
  keys: '-----BEGIN PRIVATE KEY-----\n',
  signed: 'eyJabcdefgh.eyJ',
  diffs: 'diff --git a/.env b/.env\n@@ @@\n+A=b\n',
};

function cpuMs(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export async function masking() {
  const { Redactor } = await fromSource(['main/core/secrets/redactor']);
  const root = scratch();
  for (let n = 0; n < KEYS; n++) {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-521' });
    writeFileSync(join(root, `${n}.pem`), privateKey.export({ type: 'pkcs8', format: 'pem' }));
  }
  writeFileSync(
    join(root, '.env'),
    `DB_PASSWORD=bookshop\nLONG_KEY=${randomBytes(30_000).toString('hex')}\n`,
  );
  const redactor = new Redactor({});
  redactor.learn('prefix', `${'a'.repeat(63)}b`);

  await redactor.files.in(root);

  for (const [name, piece] of Object.entries(TEXTS)) {
    const [small, large] = [SIZE / 4, SIZE].map((size) => {
      const text = piece.repeat(size / piece.length);
      return cpuMs(() => redactor.maskFor()(text));
    });
    report(
      `Mask 4 MiB of ${name}`,
      `${figure(large)} ms; ${figure(large / small)}× the time of 1 MiB`,
      large < 8 * small,
    );
  }
}
