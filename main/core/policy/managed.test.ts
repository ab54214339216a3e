import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MODES } from '../../../shared/modes.ts';
import { combined, covers } from '../../../shared/team/requirements.ts';
import { isCarried } from '../../../shared/team/reviewers.ts';
import { addRules } from './add-rules.ts';
import { decide } from './decide.ts';
import { judgeUnder } from './managed-replay.ts';
import { parseManaged } from './parse-managed.ts';
import { parsePolicy } from './parse-policy.ts';
import { replay } from './replay.ts';
import { RuleSet } from './rule-set.ts';

const termsOf = (policy) => parseManaged(JSON.stringify(policy), 3).terms;
const own = (rules) => new RuleSet(parsePolicy(JSON.stringify({ rules }), 'policy.yaml').rules);
const command = (cmd, more) => ({
  action: 'tool/exec/shell',
  kind: 'confined',
  fields: { cmd: [cmd] },
  ...more,
});
const onCommand = (effect, cmd, more) => ({ effect, action: 'tool/exec/shell', where: { cmd }, ...more });
const TWO = { group: 'platform', count: 2 };

test('reviewers are read however they are written, and written so that they read the same', () => {
  const read = (text) => parsePolicy(`rules:\n  - effect: ask\n    action: '*'\n    ${text}\n`, 'p');
  const [rule] = read('Reviewers: { Group: Platform, COUNT: "2" }').rules;
  expect(rule.reviewers).toEqual(TWO);
  expect(parsePolicy(addRules('', [rule]), 'p').rules).toEqual([rule]);
  const ids = ['why: x', 'reviewers: { count: 2 }', 'reviewers: {}'].map((text) => read(text).rules[0].id);
  expect(new Set([...ids, rule.id]).size).toBe(4);

  for (const [text, message] of [
    ['reviewers: 2', 'reviewers: must say how many'],
    ['reviewers:', 'reviewers: must say how many'],
    ['reviewers: { count: 0 }', 'count: must be at least 1'],
    ['reviewers: { count: 1.5 }', 'count: must be a whole number'],
    ['reviewers: { groups: a }', 'there is no field "groups"'],
    ['reviewers: { group: a b }', 'group: must be one word'],
  ])
    expect(read(text).problem).toEqual({ line: 4, message: expect.stringContaining(message) });
  const onAllow = JSON.stringify({ rules: [onCommand('allow', 'ls', { reviewers: TWO })] });
  expect(parsePolicy(onAllow, 'p').problem.message).toContain('whose effect is ask');
});

test('every matching rule’s reviewers hold, in every mode, whatever else asks or allows', () => {
  const rules = own([
    onCommand('allow', '*'),
    onCommand('ask', 'terraform *'),
    onCommand('ask', 'terraform *', { reviewers: { count: 1 } }),
    onCommand('ask', 'terraform apply *', { reviewers: TWO }),
    onCommand('ask', 'kubectl *', { reviewers: { group: 'security' } }),
  ]);
  const parts = [command('terraform apply', { alwaysAsk: [{ reason: 'Always.' }] }), command('kubectl get')];
  for (const mode of MODES) {
    const { effect, reviewers, reason } = decide(parts, { agent: 'a', mode, rules: [rules] }).verdict;
    if (mode === 'plan' || mode === 'dontAsk') expect([effect, reviewers]).toEqual(['deny', undefined]);
    else {
      expect([effect, reviewers]).toEqual(['ask', [TWO, { group: 'security', count: 1 }]]);
      expect(reason).toMatch(/^Always\. .*2 reviewers from platform.*1 reviewer from security/);
    }
  }
});

test('combining requirements changes nothing, and what covers one is never easier to meet', () => {
  const group = fc.constantFrom('a', 'b');
  const needs = fc.array(
    fc.record({ group: fc.option(group, { nil: undefined }), count: fc.integer({ min: 1, max: 3 }) }),
    { minLength: 1, maxLength: 3 },
  );
  fc.assert(
    fc.property(needs, needs, fc.array(fc.uniqueArray(group)), (given, wanted, groupsOfEach) => {
      const people = groupsOfEach.map((groups, id) => ({ id: `${id}`, role: 'reviewer', groups }));
      const carries = (needed) => isCarried(people, { owner: 'owner', needed });
      expect(carries(combined(given))).toBe(carries(given));
      expect(covers(given, wanted) && carries(given) && !carries(wanted)).toBe(false);
    }),
    { seed: 17, numRuns: 300 },
  );
});

test('a managed policy names the line of what is wrong in it', () => {
  expect(parseManaged('\uFEFFForbid_Modes: [AUTO]\r\nrequire_sandbox: True # yes\r\n', 1).terms).toEqual({
    ...{ version: 1, rules: [], forbiddenModes: ['auto'] },
    ...{ requireSandbox: true, sendContent: false },
  });
  for (const [text, message] of [
    ['forbid_modes: [manual]', 'forbid_modes: must be one of acceptEdits, auto, bypassPermissions'],
    ['send_content: yes', 'send_content: must be one of true, false'],
    ['forbid_tools: []', 'there is no field "forbid_tools"'],
  ])
    expect(parseManaged(`rules: []\n${text}`, 1).problem).toEqual({
      line: 2,
      message: expect.stringContaining(message),
    });
  expect(parsePolicy('require_sandbox: false', 'p').problem.message).toContain('there is no field');
});

test('only the team’s own rule lets a command out of a sandbox that it requires', () => {
  const outside = (cmd) => onCommand('allow', cmd, { powers: ['unconfined'] });
  const managed = termsOf({ require_sandbox: true, forbid_modes: ['auto'], rules: [outside('git push *')] });
  const rules = [new RuleSet(managed.rules), own([outside('docker *')])];
  const verdict = (part, mode) => decide([part], { agent: 'a', mode, managed, rules }).verdict;
  expect(verdict(command('docker ps', { kind: 'shell' }), 'bypassPermissions')).toMatchObject({
    effect: 'deny',
    policy: 3,
  });
  expect(verdict(command('git push', { kind: 'shell' }), 'manual').reason).toContain('managed policy v3:1');
  expect(verdict(command('make'), 'auto')).toMatchObject({ effect: 'ask', policy: 3 });
});

test('a replay reads ~ as each device’s home, and keeps what the device’s own rules said', async () => {
  const reading = (path) => [{ action: 'tool/file/read', kind: 'read', fields: { path: [path] } }];
  const trace = (summary, parts, more) => ({ summary, parts, agent: 'a', home: '/home/b[1]', ...more });
  const traces = [
    trace('own keys', reading('/home/b[1]/.ssh/id')),
    trace('other keys', reading('/home/b1/.ssh/id')),
    trace('allowed there', [command('make')], {
      workspace: '/home/b[1]/infra',
      verdict: { effect: 'allow', rule: 'abc' },
    }),
    trace('elsewhere', [command('make')], { workspace: '/home/c/infra' }),
    trace('asked already', [command('make')], { workspace: '/home/b[1]/infra' }),
    trace('unjudged'),
  ];
  const rules = [
    { effect: 'deny', action: 'tool/file/read', where: { path: '~/.ssh' } },
    onCommand('ask', 'make', { workspace: '~/infra/', reviewers: TWO }),
  ];
  const [before, after] = [undefined, termsOf({ rules })]
    .map(judgeUnder)
    .map((judge) => (past) => judge(past, past.home));
  expect(await replay(traces, before, after)).toMatchObject({
    window: { traces: 6, unjudged: 1 },
    changes: [
      { summary: 'own keys', before: 'allow', after: 'deny' },
      { summary: 'allowed there', before: 'allow', after: 'ask' },
      { summary: 'asked already', before: 'ask', after: 'ask', reviewers: '2 reviewers from platform' },
    ],
  });
});
