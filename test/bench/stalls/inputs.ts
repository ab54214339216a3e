import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const [KiB, MiB] = [2 ** 10, 2 ** 20];

export const filled = (piece: string, size: number) => piece.repeat(size / piece.length);
export const times = (count: number, make) => Array.from({ length: count }, (_, n) => make(n));

/** Lines of eight bytes, no two alike. */
export const shortLines = (size: number, mark = 'a') =>
  times(size / 8, (n) => `${mark}${n.toString(36).padStart(6, '0')}\n`).join('');

/** Each part is made to slow one of the masker's finders down. */
export function hardToMask(size: number): string {
  const pieces = [
    (n) => `token="a${n} password=q7Zk2Vd9xLm4${n}\n`,
    () => 'curl mysql ',
    () => '://a:',
    () => '-----BEGIN PRIVATE KEY-----\n',
    () => 'eyJabcdefgh.eyJ',
    (n) => `diff --git a/.env b/.env\n@@ @@\n+A=b${n}\n`,
  ];
  const share = Math.floor(size / pieces.length) - 1;
  return pieces
    .map(
      (piece) =>
        `${times(share / piece(0).length, piece)
          .join('')
          .slice(0, share)}\n`,
    )
    .join('');
}

export const largestEnv = () =>
  times(30_000, (n) => `KEY_${n}=${randomBytes(16).toString('base64')}\n`).join('');

export const privateKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });

/** Records of about 64 bytes each. */
export const wideJson = (size: number) =>
  times(size / 64, (n) => ({ id: n, name: `item ${n}`, key: `k${n}`, tags: ['a'] }));

export const deepJson = (depth: number, leaf) => (depth === 0 ? leaf : { inner: deepJson(depth - 1, leaf) });

export function put(folder: string, files: Record<string, string> | [string, string][]): void {
  const made = new Set();
  for (const [name, content] of Array.isArray(files) ? files : Object.entries(files)) {
    const path = join(folder, name);
    if (!made.has(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    made.add(dirname(path));
    writeFileSync(path, content);
  }
}
