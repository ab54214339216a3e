import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

// The tests of git run here too, so that CI can run them with the newest git and as a user who is not root.
export default defineConfig({
  test: {
    ...base.test,
    include: ['test/projects/*.test.ts', 'test/shell/{sandbox-git,protected-files}.test.ts'],
    exclude: [],
  },
});
