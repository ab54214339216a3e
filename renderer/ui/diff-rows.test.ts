import { expect, test } from 'vitest';
import { isAllCrLf } from './diff-rows';

test.each([
  ['@@ -1,2 +1,2 @@\n-a\r\n+b\r\n c\n\\ No newline at end of file', true],
  ['@@ -1 +1 @@\n-a\r\n+a', false],
  ['@@ -1,2 +1,2 @@\n-a\n+a\r\n b\r', false],
  ['', false],
])('line endings are marked one by one unless all are CR LF: %j', (patch, all) => {
  expect(isAllCrLf(patch)).toBe(all);
});
