import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readClaudeScript } from '../../main/clients/hooks/claude-script.ts';
import { SECOND } from '../../shared/limits.ts';
import { readText, tempFolder, writeFiles } from '../support/folders.ts';
import { askAsHook, PAYLOADS } from '../support/hook.ts';
import { needs } from '../support/needs.ts';
import { startPlane, startReins } from '../support/plane.ts';

const quoted = (command) => `'${command.replaceAll("'", `'"'"'`)}'`;
const scriptOf = (command, cwdFile) => `true && eval ${quoted(command)} < /dev/null && pwd -P >| ${cwdFile}`;

/** Claude Code, connected in `auto`: its hook, and its shell prefix as `reins connect` wrote it. */
async function connected() {
  const env = { HOME: tempFolder() };
  const started = await startReins({ mode: 'auto', env, files: { 'src/a.txt': '' } });
  const { person, workspace, workspaceId, dataDir } = started;
  const change = { client: 'claude-code', workspaceId, wanted: 'all' };
  await person.api('changeClient', {
    ...change,
    digest: (await person.api('previewClientChange', change)).digest,
  });
  const settings = JSON.parse(readText(workspace, '.claude/settings.local.json'));
  const cwdFile = join(tempFolder(), 'cwd');

  async function hook(command, more = {}, variables = settings.env) {
    const payload = { ...PAYLOADS['claude-code'](workspace, 'Bash', { command }), ...more };
    return (await askAsHook('claude-code', dataDir, payload, { env: variables }))?.hookSpecificOutput;
  }
  const start = (command, session = 's1') =>
    spawn(settings.env.CLAUDE_CODE_SHELL_PREFIX, [scriptOf(command, cwdFile)], {
      cwd: workspace,
      env: { ...process.env, ...env, CLAUDE_CODE_SESSION_ID: session },
    });
  async function shell(command, session = undefined) {
    const child = start(command, session);
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    return { code, output: stdout + stderr };
  }
  // Only a command that runs outside the sandbox can make this file.
  const outside = join(tempFolder(), 'outside');
  const escape = `node -e 'fs.writeFileSync(atob("${btoa(outside)}"), "")'`;
  return {
    ...started,
    env,
    settings,
    cwdFile,
    hook,
    start,
    shell,
    escape,
    hasEscaped: () => existsSync(outside),
  };
}

describe.runIf(process.platform === 'linux' && needs("a client's shell", { bwrap: 'bubblewrap' }))(
  "Reins' shell",
  () => {
    test("confines the agent's command as one trace, and leaves the user's alone", async () => {
      const { hook, shell, escape, hasEscaped, person, workspace, cwdFile } = await connected();
      const command = `${escape} 2>/dev/null; echo "it's" > made.txt; cd src`;
      expect((await hook(command)).permissionDecision).toBe('allow');
      expect(await shell('echo mine', 'another window')).toEqual({ code: 0, output: 'mine\n' });
      expect([(await shell(command)).code, hasEscaped()]).toEqual([0, false]);
      expect(readText(cwdFile, '')).toBe(`${join(workspace, 'src')}\n`);
      expect(await person.traces()).toMatchObject([
        { status: 'ok', runner: 'reins', effects: { files: [{ path: 'made.txt' }] } },
      ]);
      await shell(escape);
      expect([hasEscaped(), (await person.traces()).length]).toEqual([true, 1]);
    });

    test('G4 never runs an allowed command unconfined: not while Reins is down, and not after a restart', async () => {
      const { hook, shell, escape, hasEscaped, plane, dataDir, env } = await connected();
      await hook(escape);
      await plane.close();
      expect(await shell(escape)).toEqual({ code: 126, output: expect.stringContaining('was not run') });
      expect(await shell('echo mine', 'another window')).toEqual({ code: 0, output: 'mine\n' });

      const { person } = await startPlane({ dataDir, env, mode: 'auto' });
      expect([(await shell(escape)).code, hasEscaped()]).toEqual([1, false]);
      expect((await person.traces())[0]).toMatchObject({ status: 'error', exit_code: 1 });
    });

    test("G4 still confines an allowed command after the user's identical one, until it is reported", async () => {
      const { hook, shell, escape, hasEscaped } = await connected();
      await hook(escape);
      for (const session of ['another window', 's1', 's1'])
        expect([(await shell(escape, session)).code, hasEscaped()]).toEqual([1, false]);
      await hook(escape, { hook_event_name: 'PostToolUse' });
      await shell(escape);
      expect(hasEscaped()).toBe(true);
    });

    test('G4 still confines a command that arrives after a new prompt, or late in the background', async () => {
      const { hook, shell, escape, hasEscaped, clock } = await connected();
      await hook(escape);
      await hook('', { hook_event_name: 'UserPromptSubmit', prompt: 'And then this.' });
      clock.advance(10 * SECOND);
      expect([(await shell(escape)).code, hasEscaped()]).toEqual([1, false]);

      const late = `${escape} late`;
      await hook(late, { tool_input: { command: late, run_in_background: true } });
      await hook('', { hook_event_name: 'Stop' });
      clock.advance(10 * SECOND);
      expect([(await shell(late)).code, hasEscaped()]).toEqual([1, false]);
    });

    test('G4 asks about a command unless the client is sure to bring it', async () => {
      const { hook, person, workspace, settings } = await connected();
      const asks = async (...call) =>
        /waiting for a person/.test((await hook(...call)).permissionDecisionReason);
      const rewrite = (changed) =>
        writeFiles(workspace, { '.claude/settings.local.json': JSON.stringify(changed) });
      expect(await asks('make 1', {}, {})).toBe(true);
      expect(await asks('make 2', {}, { CLAUDE_CODE_SHELL_PREFIX: '/bin/bash' })).toBe(true);
      rewrite({ ...settings, env: {} });
      expect(await asks('make 3')).toBe(true);
      rewrite({ ...settings, sandbox: { enabled: true } });
      expect(await asks('make 4')).toBe(true);
      rewrite(settings);
      expect(await asks('make 5')).toBe(false);

      // It refuses a command by a rule of its own, which says nothing about its shell.
      await hook('make 5', { hook_event_name: 'PostToolUseFailure', error: 'A rule prevents this.' });
      expect(await asks('make 5')).toBe(false);

      // It reports a command that never came to the shell.
      await hook('make 5', { hook_event_name: 'PostToolUse' });
      const reported = (await person.traces()).find(({ summary }) => summary === 'run make 5');
      expect(reported).toMatchObject({
        status: 'unknown',
        message: expect.stringMatching(/did not bring it/),
      });
      expect(await asks('make 6')).toBe(true);
    });

    test('does not put what happens to the repository down to a command in the background', async () => {
      const { hook, start, person, workspace } = await connected();
      const git = (...args) =>
        execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.invalid', ...args], {
          cwd: workspace,
        });
      git('init', '-q');
      const command = 'echo x > made.txt; echo up; until [ -e done ]; do sleep 0.05; done';
      await hook(command, { tool_input: { command, run_in_background: true } });
      const child = start(command);
      await once(child.stdout, 'data');
      git('commit', '--allow-empty', '-qm', 'Mine');
      writeFiles(workspace, { done: '' });
      await once(child, 'exit');
      const [{ session_id: session }] = await person.traces();
      const { files } = await person.api('changes', { session, diffs: 'none' });
      expect(files.map(({ path }) => path).sort()).toEqual(['done', 'made.txt']);
    });

    test('stops a command that the client interrupts, and forgets one that it never runs', async () => {
      const { hook, start, shell, escape, hasEscaped, person, clock } = await connected();
      const endless = 'echo up; tail -f /dev/null > log';
      await hook(endless);
      const child = start(endless);
      await once(child.stdout, 'data');
      child.kill('SIGKILL');
      await expect.poll(() => person.traces()).toMatchObject([{ code: 'CANCELLED' }]);

      await hook('make');
      await hook('', { hook_event_name: 'Stop' });
      expect((await person.traces())[0].status).toBe('cancelled');
      clock.advance(5 * SECOND);
      await shell(escape);
      expect(hasEscaped()).toBe(true);
    });
  },
);

test("any command is read back from Claude Code's script, and from no other", async () => {
  const pieces = fc.constantFrom(
    "'",
    '"',
    '\\',
    '\n',
    ' ',
    'x',
    '深',
    " && eval 'y'",
    ' && pwd -P >| /z',
    ' < /dev/null',
  );
  await fc.assert(
    fc.property(fc.string({ unit: pieces, minLength: 1 }), (command) => {
      const script = scriptOf(command, "'/a b/cwd'");
      expect(readClaudeScript(script)).toMatchObject({ command, cwdFile: '/a b/cwd' });
      expect(readClaudeScript(`${script}; more`).command).toBe(`${script}; more`);
    }),
  );
});
