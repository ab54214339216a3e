import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';
import { onWindows, underWine } from './system.ts';

// The tests of this folder hold on every system. Those beside a back end's code need that back end's system.
const backEnds = onWindows ? 'main/platform/windows' : 'main/platform';

export default defineConfig({
  test: {
    ...base.test,
    setupFiles: [...base.test.setupFiles, ...(underWine ? ['test/windows/setup.ts'] : [])],
    // The first needs a sandbox, which Windows lacks.
    exclude: onWindows ? ['**/no-mounts.test.ts'] : ['**/windows-{hooks,keychain}.test.ts'],
    include: ['test/platform/*.test.ts', `${backEnds}/**/*.test.ts`],
  },
});
