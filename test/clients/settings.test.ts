import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyChange, planChange } from '../../main/clients/settings/changes.ts';
import { allWiring } from '../../main/clients/settings/wiring.ts';
import { projectAround } from '../../main/platform/checkouts.ts';
import { REINS } from '../support/command.ts';
import { git, gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';

function machine() {
  const home = tempFolder();
  const launcher = { command: process.execPath, args: [REINS] };
  const installation = { launcher, dataFolder: tempFolder(), env: { HOME: home } };
  const change = (client, workspace, wanted, shell = undefined) =>
    applyChange(
      planChange({ client, workspace: workspace ?? home, global: !workspace }, wanted, installation, shell),
    );
  return { home, change, wiring: (...roots) => allWiring(roots, installation) };
}

test.each(['claude-code', 'codex', 'gemini', 'opencode', 'copilot'])(
  '%s: what projects share stays until the last of them is disconnected',
  (client) => {
    const { home, change, wiring } = machine();
    const [a, b] = [tempFolder(), join(tempFolder({ "it's 项目/x": '' }), "it's 项目")];
    const hooked = () =>
      wiring(a, b).flatMap(({ workspace, problems }) =>
        problems.some((text) => !/trusted/.test(text)) ? problems : workspace,
      );
    for (const workspace of [a, b, undefined]) change(client, workspace, 'all');
    expect(hooked()).toEqual(['', a, b]);
    change(client, a, 'nothing');
    change(client, undefined, 'nothing');
    expect(hooked()).toEqual([b]);
    change(client, b, 'nothing');
    const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    expect(files.map(({ parentPath, name }) => readText(parentPath, name)).join()).not.toMatch(/reins/i);
  },
);

test("hooks in a project's own settings are reported, and connecting again moves them", () => {
  const { home, change, wiring } = machine();
  const command = `${process.execPath} ${REINS} hook codex --timeout 600`;
  const hooks = {
    PreToolUse: [{ hooks: [{ type: 'command', command }] }],
    Stop: [{ hooks: [{ command: 'say done' }] }],
  };
  const project = tempFolder({ '.codex/hooks.json': JSON.stringify({ hooks }, null, 2) });
  expect(wiring(project)[0].problems).toContainEqual(expect.stringContaining('every subfolder and worktree'));
  change('codex', project, 'all');
  expect(JSON.parse(readText(project, '.codex/hooks.json'))).toEqual({ hooks: { Stop: hooks.Stop } });
  expect(readText(home, '.codex/hooks.json')).toContain('reins-hooks');
});

test.each(['', '[features]\r\nother = true # Mine.\r\n', '[features]\nshell_tool = true\n\n[tui]\nx = 1\n'])(
  "Codex's shell is swapped in %j, and comes back",
  (original) => {
    const { change, wiring } = machine();
    const project = tempFolder({ '.codex/config.toml': `# Before.\n${original}` });
    change('codex', project, 'all', 'reins');
    expect(wiring(project)[0].shell).toBe(true);
    writeFiles(project, {
      '.codex/config.toml': readText(project, '.codex/config.toml').replace('Before', 'After'),
    });
    change('codex', project, 'nothing');
    expect(readText(project, '.codex/config.toml').trimEnd()).toBe(`# After.\n${original}`.trimEnd());
  },
);

test("a shell prefix of the user's own is never replaced", () => {
  const { home, change } = machine();
  const project = tempFolder({
    '.claude/settings.local.json': '{"env":{"CLAUDE_CODE_SHELL_PREFIX":"/opt/log"}}',
  });
  expect(() => change('claude-code', project, 'all', 'reins')).toThrow(/--shell own.*Nothing was changed/);
  expect(existsSync(join(home, '.claude.json'))).toBe(false);
  change('claude-code', project, 'all', 'own');
  expect(readText(project, '.claude/settings.local.json')).toContain('/opt/log');
});

test('a folder belongs to the project that holds it, or that it is a worktree of', () => {
  const repository = gitRepo({ 'app/src/a': '', 'docs/a': '' });
  const [app, beside] = [join(repository, 'app'), join(tempFolder(), 'beside')];
  git(repository, 'worktree', 'add', '-q', beside);
  expect(projectAround(join(app, 'src'), [repository, app])).toEqual({ project: app, root: app });
  expect(projectAround(join(beside, 'app/src'), [app])).toEqual({ project: app, root: join(beside, 'app') });
  for (const other of [join(beside, 'docs'), `${app}-2`, gitRepo()])
    expect(projectAround(other, [app])).toBeUndefined();
});
