import { describe, expect, test } from 'vitest';
import { parsePolicy } from './parse-policy.ts';

const CLEAN = 'rules:\n  - effect: deny\n    action: tool/file/*\n    where: { path: "infra/**" }\n';
const idsOf = (text) => parsePolicy(text, 'p').rules.map(({ id }) => id);

describe('a policy file', () => {
  test.each([
    ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    ['old Mac line endings and an empty why', `${CLEAN}    why:\n`.replaceAll('\n', '\r')],
    ['comments and blank lines', `# Mine\n\n---\n${CLEAN.replace('deny', 'deny # never')}\n\n`],
    [
      'other letter case',
      CLEAN.replace('rules', 'Rules').replace('effect: deny', 'Effect: DENY').replace('path', 'Path'),
    ],
    ['a whole URI as the action', CLEAN.replace('tool/', 'ponytail://tool/')],
  ])('means the same with %s', (_, text) => {
    expect(idsOf(text)).toEqual(idsOf(CLEAN));
  });

  test.each([
    [CLEAN.replace('deny', 'denny'), 2, /effect/],
    [CLEAN.replace('tool/file/*', 'tool/files/*'), 3, /matches no action/],
    [CLEAN.replace('path', 'cmd'), 4, /no field "cmd"/],
    [CLEAN.replace('where', 'when'), 4, /when/],
    [CLEAN.replace('    action', '\taction'), 3, /Tab/i],
    [`${CLEAN}    effect: allow\n`, 5, /twice/],
    [CLEAN.replace('{ path: "infra/**" }', ''), 4, /where/],
    [CLEAN.replace('"infra/**"', '*.pem'), 4, /quotes/],
  ])('names the line and the cause in %j', (text, line, message) => {
    expect(parsePolicy(text, 'p').problem).toEqual({ line, message: expect.stringMatching(message) });
  });
});
