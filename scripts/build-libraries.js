// What the package offers to other programs: PonytailURI, the page client, and the Todo page that shows it off.
import { build } from 'vite';

/** @type {import('vite').InlineConfig} */
const common = { configFile: false, logLevel: 'warn' };

await build({
  ...common,
  build: {
    outDir: 'out/uri',
    target: 'es2022',
    lib: { entry: 'shared/ponytail-uri.ts', formats: ['es'], fileName: 'index' },
  },
});
await build({
  ...common,
  build: {
    outDir: 'out/page',
    target: 'es2022',
    lib: {
      entry: 'page/index.ts',
      name: 'Reins',
      formats: ['es', 'iife'],
      fileName: (format) => (format === 'es' ? 'index.js' : 'reins-page.js'),
    },
  },
});
await build({
  ...common,
  root: 'page/todo',
  build: { outDir: '../../out/page/todo', emptyOutDir: true, assetsInlineLimit: 0 },
});
