import { build } from 'vite';

/** @type {import('vite').InlineConfig} */
const common = { configFile: false, logLevel: 'warn' };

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
