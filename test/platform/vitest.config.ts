import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

// The tests of this folder hold on every system. Those beside a back end's code need that back end's system.
const backEnds = process.platform === 'win32' ? 'main/platform/windows' : 'main/platform';

export default defineConfig({
  test: { ...base.test, include: ['test/platform/*.test.ts', `${backEnds}/**/*.test.ts`] },
});
