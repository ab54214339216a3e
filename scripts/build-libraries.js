// What the package offers to other programs: PonytailURI, the page client, the Todo page that shows it off,
// and the browser extension.
import { copyFile, writeFile } from 'node:fs/promises';
import { build } from 'vite';
import project from '../package.json' with { type: 'json' };
import manifest from '../page/extension/manifest.json' with { type: 'json' };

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

// A script that is injected into a tab cannot import, so each of the extension's scripts stands alone.
const extension = 'out/page/extension';
for (const name of ['worker', 'content', 'popup']) {
  await build({
    ...common,
    build: {
      outDir: extension,
      emptyOutDir: false,
      target: 'es2022',
      minify: false,
      lib: { entry: `page/extension/${name}.ts`, name, formats: ['iife'], fileName: () => `${name}.js` },
    },
  });
}
for (const name of ['popup.html', 'popup.css'])
  await copyFile(`page/extension/${name}`, `${extension}/${name}`);
await copyFile('build/icon.png', `${extension}/icon.png`);
await writeFile(
  `${extension}/manifest.json`,
  JSON.stringify({ ...manifest, version: project.version }, null, 2),
);
