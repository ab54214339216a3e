import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../support/folders.ts';
import { askAsHook, PAYLOADS } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';

/** Reins with an agent that calls over MCP, and a client that runs its own tools between its hooks. */
export async function startWork(setup = {}) {
  const started = await startReins({ mode: 'bypassPermissions', ...setup });
  const { agent, person, dataDir, workspace } = started;
  await started.tokenFor('claude-code');

  const latest = async (result = {}) => {
    const [trace] = await person.traces();
    const { id, session_id: session, effects } = trace;
    return {
      effects,
      ...result,
      id,
      session,
      trace,
      preview: () => person.api('undoPreview', { id }),
      undo: (...paths) => person.api('undo', { id, paths }),
      undoAll: () => person.api('rollback', { trace: id }),
    };
  };
  /** Makes a call, and gives its result with the ways to undo it. */
  const act = async (tool, args) => latest(await agent.call(tool, args));

  let calls = 0;
  const hook = (tool, input, more) =>
    askAsHook('claude-code', dataDir, { ...PAYLOADS['claude-code'](workspace, tool, input), ...more });
  const ownTool = async (tool, input, run, conversation = 's1') => {
    const call = { tool_use_id: `call-${++calls}`, session_id: conversation };
    const reply = await hook(tool, input, call);
    if (reply?.hookSpecificOutput?.permissionDecision === 'deny') throw new Error(JSON.stringify(reply));
    await run();
    await hook(tool, input, { ...call, hook_event_name: 'PostToolUse', tool_response: {} });
    return latest();
  };
  return {
    ...started,
    act,
    hook,
    ownTool,
    shell: (command) => act('run_shell', { command }),
    ownShell: (command, conversation?) =>
      ownTool(
        'Bash',
        { command },
        () => spawnSync('bash', ['-c', command], { cwd: workspace }),
        conversation,
      ),
  };
}

export const changesOf = ({ files }) => files.map(({ path, change }) => `${change} ${path}`);

/** Every path outside `.git`, with its mode and its bytes or target. */
export function treeOf(root: string, folder = ''): Record<string, string> {
  const entries = readdirSync(join(root, folder)).flatMap((name) => {
    const [path, absolute] = [folder + name, join(root, folder, name)];
    const stats = lstatSync(absolute);
    const mode = (stats.mode & 0o7777).toString(8);
    if (name === '.git') return [];
    if (stats.isSymbolicLink()) return [[path, `link ${readlinkSync(absolute)}`]];
    if (stats.isFile()) return [[path, `${mode} ${readFileSync(absolute, 'latin1')}`]];
    return [[path, `folder ${mode}`], ...Object.entries(treeOf(root, `${path}/`))];
  });
  return Object.fromEntries(entries);
}

/** What git tells of a repository. It throws if an object that a ref, the stash or the index needs is missing. */
export function gitStateOf(root: string) {
  git(root, 'fsck', '--connectivity-only', '--no-dangling', '--no-reflogs');
  return {
    head: readFileSync(git(root, 'rev-parse', '--path-format=absolute', '--git-path', 'HEAD'), 'utf8'),
    refs: git(root, 'for-each-ref'),
    stash: git(root, 'stash', 'list', '--format=%H %s'),
    index: git(root, 'ls-files', '--stage'),
  };
}

export const stateOf = (root: string) => ({ tree: treeOf(root), ...gitStateOf(root) });
