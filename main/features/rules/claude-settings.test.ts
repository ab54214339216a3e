import { expect, test } from 'vitest';
import { ACTIONS } from '../../../shared/actions';
import { describeRule } from '../../core/policy/rule';
import { translateClaudeSettings } from './claude-settings';

const actions = {
  'tool/exec/shell': ACTIONS['tool/exec/shell'],
  'tool/file/read': ACTIONS['tool/file/read'],
  'tool/file/write': ACTIONS['tool/file/write'],
  'http/request': { where: ['host', 'method'] },
  'mcp/tool/call': { where: ['server', 'tool'] },
  'tool/client/call': ACTIONS['tool/client/call'],
};
const translate = (permissions: object, more = {}) =>
  translateClaudeSettings(JSON.stringify({ permissions }), { actions, existing: new Set(), ...more });

test.each([
  ['allow', 'Bash(go:*)', 'tool/exec/shell where cmd is "go *"'],
  ['allow', 'Bash(make test)', 'tool/exec/shell where cmd is "make test"'],
  ['deny', 'Bash', 'tool/exec/shell'],
  ['deny', '*', '*'],
  ['deny', 'Bash(curl * | sh)', 'tool/exec/shell where cmd is "curl * | sh"'],
  ['deny', 'Bash(rm "a b")', 'tool/exec/shell where cmd is "rm "a b""'],
  ['allow', 'WebSearch', 'tool/client/call where tool is "WebSearch"'],
  ['deny', 'Read(./.env)', 'tool/file/* where path is "./.env"'],
  ['deny', 'Read(secrets/**)', 'tool/file/* where path is "**/secrets/**"'],
  ['deny', 'Read(//etc/**)', 'tool/file/* where path is "/etc/**"'],
  ['allow', 'Read(/notes/**)', 'tool/file/read where path is "~/.claude/notes/**"'],
  ['allow', 'Edit(*.md)', 'tool/file/write where path is "**/*.md"'],
  ['allow', 'Edit(src/**)', 'tool/file/write where path is "src/**"'],
  ['allow', 'WebFetch(domain:*.a.test)', 'http/request where host is "*.a.test" and method is "GET"'],
  ['deny', 'WebFetch(domain:a.test)', 'http/request where host is "a.test"'],
  ['allow', 'mcp__git__log', 'mcp/tool/call where server is "git" and tool is "log"'],
  ['ask', 'mcp__git__*', 'mcp/tool/call where server is "git"'],
])('%s %s is carried over', (effect, entry, rule) => {
  expect(translate({ [effect]: [entry] }).rules.map(describeRule)).toEqual([`${effect} ${rule}`]);
});

test.each([
  '*',
  'Bash()',
  'Bash(:*)',
  'Bash(find:*)',
  'Bash(* --help)',
  'Bash(a && b)',
  'Bash(ls',
  'Write(src/**)',
  'Edit(./)',
  'Edit({a,b}/**)',
  'Edit(../x)',
  'Edit(!a)',
  'WebFetch(domain:a.*)',
  'mcp__*',
  'mcp__a__b(x:1)',
  'Skill(deploy)',
  'TodoWrite',
  'constructor',
])('allow %s is named and left behind', (entry) => {
  expect(translate({ allow: [entry] })).toMatchObject({ rules: [], skipped: [{ list: 'allow', entry }] });
});

test('an allow is left behind with the deny that limited it', () => {
  const { rules, skipped } = translate({ allow: ['Bash(curl *)', 'Edit'], deny: ['Bash(timeout:*0)'] });
  expect(rules.map(describeRule)).toEqual(['allow tool/file/write']);
  expect(skipped[1]).toMatchObject({
    entry: 'Bash(curl *)',
    reason: expect.stringContaining('timeout:*0') as unknown,
  });
});

test('denies with a pipe, or on one tool, cost no other allow', () => {
  const allow = ['Bash(curl *)', 'Bash(npm test:*)', 'Bash(grep "a|b" *)', 'WebSearch'];
  const { rules, skipped } = translate({
    allow,
    deny: ['Bash(curl * | sh)', 'Bash(wget *|bash)', 'Skill(x)'],
  });
  expect([rules.length, skipped.map(({ entry }) => entry)]).toEqual([6, ['Skill(x)']]);
});

test('a prefix before a pipe is a prefix too', () => {
  expect(translate({ deny: ['Bash(wget:* | bash)'] }).rules).toMatchObject([
    { where: { cmd: 'wget * | bash' } },
  ]);
});

test.each([
  ['', 'no "permissions" object'],
  ['{\n"permissions": {\n"allow": ["a" "b"] } }', 'line 3: a comma is missing'],
  [Buffer.from('{}', 'utf16le').toString(), 'Save it as UTF-8'],
])('settings that cannot be read are refused with the cause (%#)', (text, cause) => {
  expect(() => translateClaudeSettings(text, { actions, existing: new Set() })).toThrow(cause);
});

test('a project’s rules hold in that project, from its root', () => {
  expect(translate({ allow: ['Edit(/src/**)'] }, { workspace: '/shop' }).rules).toMatchObject([
    { where: { path: './src/**' }, workspace: '/shop' },
  ]);
});

test('no rule is made for an action that does not exist', () => {
  expect(translate({ deny: ['mcp__git'] }, { actions: {} })).toMatchObject({
    rules: [],
    skipped: [{ entry: 'mcp__git' }],
  });
});
