import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './harness.ts';

export const FOUR_KIB = `${'export const line = "of ordinary source code";'.padEnd(63)}\n`.repeat(64);

/** Rules of the kinds that people write: folders, extensions, commands and hosts. */
export function rulesOf(count: number) {
  const kinds = [
    (n) => ({ effect: 'deny', action: 'tool/file/*', where: { path: `packages/private-${n}/**` } }),
    (n) => ({ effect: 'allow', action: 'tool/exec/shell', where: { cmd: `npm run task-${n} *` } }),
    (n) => ({ effect: 'ask', action: 'tool/file/*', where: { path: `**/*.generated${n}.ts` } }),
    (n) => ({ effect: 'allow', action: 'tool/file/write', where: { path: `src/feature-${n}/**` } }),
    (n) => ({
      effect: 'allow',
      action: 'http/request',
      where: { host: `api${n}.example.com`, method: 'GET' },
    }),
  ];
  return Array.from({ length: count }, (_, n) => kinds[n % kinds.length](n));
}

/** A data folder with rules, and a workspace with a `.env` to redact and `count` files of 4 KiB. */
export function governed(count = 0, moreRules = []) {
  const [dataDir, workspace] = [scratch(), scratch()];
  writeFileSync(join(dataDir, 'policy.yaml'), JSON.stringify({ rules: [...rulesOf(100), ...moreRules] }));
  writeFileSync(join(workspace, '.env'), 'DATABASE_PASSWORD=another-secret-to-redact\n');
  for (let n = 0; n < count; n++) writeFileSync(join(workspace, `file-${n}.ts`), FOUR_KIB);
  return { dataDir, workspace };
}
