import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';
import { onWindows, underWine } from './system.ts';

// The tests of this folder hold on every system. Those beside a back end's code need that back end's system.
const backEnds = onWindows ? 'main/platform/windows' : 'main/platform';

export default defineConfig({
  test: {
    ...base.test,
    setupFiles: [...base.test.setupFiles, ...(underWine ? ['test/windows/setup.ts'] : [])],
    // It needs a sandbox, and loading it only to skip it is slow.
    exclude: onWindows ? ['**/no-mounts.test.ts'] : [],
    include: ['test/platform/*.test.ts', `${backEnds}/**/*.test.ts`],
  },
});
