import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{shared,main,hub,renderer,page,test}/**/*.test.ts'],
    exclude: ['test/{projects,hub}/**', 'test/platform/windows-*'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 15_000, interval: 25 } },
  },
});
