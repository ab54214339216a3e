import { defineConfig } from 'vitest/config';

// The hub's benchmarks run under Vitest, so that they can use the hub's source and its tests' helpers.
export default defineConfig({
  test: {
    include: ['test/bench/hub/*.bench.ts'],
    fileParallelism: false,
    testTimeout: 0,
    hookTimeout: 0,
    disableConsoleIntercept: true,
    reporters: ['dot'],
  },
});
