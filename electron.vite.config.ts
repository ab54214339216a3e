import { resolve } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import type { Plugin } from 'vite';

const commonJs = {
  format: 'cjs',
  entryFileNames: '[name].cjs',
  chunkFileNames: '[name]-[hash].cjs',
} as const;

/** V8 keeps each file's text in memory, at two bytes a character if a single one is beyond Latin-1. */
const asciiOnly: Plugin = {
  name: 'ascii-only',
  generateBundle(_, bundle) {
    const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const file of Object.values(bundle))
      if (file.type === 'chunk') file.code = file.code.replace(/[\x80-\uffff]/g, escape);
  },
};

// Production dependencies (native addons and programs) stay in node_modules; all else is bundled.
export default defineConfig({
  main: {
    plugins: [asciiOnly],
    // Its default build loads its own files in a way that no bundler can follow.
    resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
    build: {
      target: 'node18',
      rollupOptions: {
        input: {
          reins: 'main/cli/launcher.ts',
          desktop: 'main/desktop/app.ts',
          'script-worker': 'main/features/scripts/script-worker.ts',
          'sqlite-process': 'main/features/database/sqlite-process.ts',
          'aside-worker': 'main/wiring/aside-worker.ts',
          'audit-worker': 'main/storage/audit-worker.ts',
          'history-worker': 'main/features/history/worker.ts',
          'walk-worker': 'main/features/history/engine/walk-worker.ts',
          'team-worker': 'main/features/team/thread/worker.ts',
          'telemetry-worker': 'main/features/telemetry/worker.ts',
        },
        output: commonJs,
      },
    },
  },
  preload: {
    build: { target: 'node18', rollupOptions: { input: { bridge: 'preload/bridge.ts' }, output: commonJs } },
  },
  renderer: {
    root: 'renderer',
    plugins: [react()],
    build: {
      target: 'es2022',
      minify: true,
      chunkSizeWarningLimit: 2000,
      rollupOptions: { input: { index: resolve('renderer/index.html'), hub: resolve('renderer/hub.html') } },
    },
  },
});
