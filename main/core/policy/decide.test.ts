import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MODES } from '../../../shared/modes.ts';
import { decide } from './decide.ts';
import { parsePolicy } from './parse-policy.ts';
import { compilePattern } from './patterns.ts';
import { RuleSet } from './rule-set.ts';

const ruleSet = (rules) => new RuleSet(parsePolicy(JSON.stringify({ rules }), 'policy.yaml').rules);
const edit = (path, more = {}) => ({
  action: 'tool/file/write',
  kind: 'edit',
  fields: { path: [path, `/ws/${path}`] },
  ...more,
});
const verdict = (parts, rules, mode = 'manual') =>
  decide(parts, { agent: 'codex', mode, rules: [ruleSet(rules)] }).verdict;
const rule = (effect, path, more = {}) => ({ effect, action: 'tool/file/*', where: { path }, ...more });

describe('deciding', () => {
  test.each([
    ['manual', 'allow', 'ask', 'ask', 'ask'],
    ['acceptEdits', 'allow', 'allow', 'ask', 'ask'],
    ['auto', 'allow', 'allow', 'allow', 'ask'],
    ['dontAsk', 'allow', 'deny', 'deny', 'deny'],
    ['plan', 'allow', 'deny', 'deny', 'deny'],
    ['bypassPermissions', 'allow', 'allow', 'allow', 'allow'],
  ])('mode %s has its defaults', (mode, ...effects) => {
    expect(
      ['read', 'edit', 'confined', 'other'].map((kind) => verdict([edit('a', { kind })], [], mode).effect),
    ).toEqual(effects);
  });

  test('deny beats ask beats allow in any order, and the verdict names its rule', () => {
    const rules = [
      rule('allow', 'src/a.ts'),
      rule('ask', 'src/**'),
      rule('deny', '**/a.ts', { why: 'Generated.' }),
    ];
    expect(verdict([edit('src/a.ts')], rules)).toMatchObject({
      effect: 'deny',
      by: 'rule',
      reason: 'Rule at policy.yaml:1: deny tool/file/* where path is "**/a.ts". Generated.',
    });
    expect(verdict([edit('src/a.ts')], rules.slice(0, 2)).effect).toBe('ask');
    expect(verdict([edit('src/a.ts')], rules.slice(0, 1)).effect).toBe('allow');
  });

  test('a rule for one agent leaves the others alone', () => {
    expect(verdict([edit('a')], [rule('deny', 'a', { agent: 'Codex' })]).effect).toBe('deny');
    expect(verdict([edit('a')], [rule('deny', 'a', { agent: 'gemini' })]).effect).toBe('ask');
  });

  test.each([
    ['infra/prod/**', 'Infra/PROD/a.tf'],
    ['infra/prod/**', 'infra/prod/a\nb'],
    ['infra/prod/**', 'infra/prod/.hidden/a'],
    ['./infra/prod/', 'infra/prod/a'],
    ['infra/prod', 'infra/prod/deep/a'],
    ['*.tf', 'infra/a.tf'],
    ['/ws/infra/**', 'infra/a'],
    ['app/(admin)/**', 'app/(admin)/page.tsx'],
    ['app/[id]/**', 'app/[id]/page.tsx'],
    ['caf\u00e9/**', 'cafe\u0301/a'],
    ['**/*.{tf,tfvars}', 'a/b.tfvars'],
  ])('denying %s covers %j', (pattern, path) => {
    expect(verdict([edit(path)], [rule('deny', pattern)]).effect).toBe('deny');
  });

  test.each([
    ['src/**', 'SRC/a'],
    ['*.md', 'docs/a.md'],
    ['src/**', 'src-old/a'],
    ['ws/**', 'a'],
  ])('allowing %s does not stretch to %s', (pattern, path) => {
    expect(verdict([edit(path)], [rule('allow', pattern)]).effect).toBe('ask');
  });

  test('G4 an intent with nothing to judge is refused', () => {
    expect(verdict([], [], 'bypassPermissions').effect).toBe('deny');
  });

  const path = fc
    .array(fc.constantFrom('a', 'B', 'ab', 'x.ts', '界'), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/'));
  const glob = fc
    .array(fc.constantFrom('a', 'b', 'B', '*', '**', '*.ts', 'a?', '{a,界}', '[ab]'), {
      minLength: 1,
      maxLength: 3,
    })
    .map((names) => names.join('/'));
  const rules = fc.array(
    fc.tuple(fc.constantFrom('allow', 'ask', 'deny'), glob).map((pair) => rule(...pair)),
    { maxLength: 8 },
  );

  test('the index finds exactly the rules that a full scan would', async () => {
    await fc.assert(
      fc.property(path, rules, (name, written) => {
        const set = ruleSet(written);
        const scanned = set.rules.filter(({ effect, where }) =>
          edit(name).fields.path.some(compilePattern('path', where.path, effect !== 'allow')),
        );
        expect(set.matching(edit(name), { agent: 'codex' })).toEqual(scanned);
      }),
      { numRuns: 500 },
    );
  });

  test('no mode and no allow rule gets past a deny or an always-ask', async () => {
    await fc.assert(
      fc.property(path, rules, fc.constantFrom(...MODES), (name, written, mode) => {
        expect(verdict([edit(name)], [...written, rule('deny', name)], mode).effect).toBe('deny');
        expect(verdict([edit(name, { alwaysAsk: [{ reason: 'Secret.' }] })], written, mode).effect).not.toBe(
          'allow',
        );
      }),
    );
  });
});
