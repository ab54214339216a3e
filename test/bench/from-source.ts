import { join } from 'node:path';
import { build } from 'vite';
import { scratch } from './harness.ts';

/** The product has no door to these alone, so they are bundled from its source as its build bundles them. */
export async function fromSource(entries: string[]) {
  const outDir = scratch();
  const input = entries.map((entry) => join(import.meta.dirname, '../..', `${entry}.ts`));
  const output = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-chunk.cjs' };
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: { ssr: true, outDir, rollupOptions: { input, output } },
  });
  return Object.assign(
    {},
    ...(await Promise.all(entries.map((entry) => import(join(outDir, `${entry.split('/').at(-1)}.cjs`))))),
  );
}
