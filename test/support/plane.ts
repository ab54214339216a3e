import { onTestFinished } from 'vitest';
import { startControlPlane } from '../../main/control-plane.ts';
import { BrowserConsole } from '../../main/entries/console/browser-console.ts';
import { httpAgent } from './agent.ts';
import { TestClock } from './clock.ts';
import { BUILD, REINS } from './command.ts';
import { type Files, gitRepo, tempFolder, writeFiles } from './folders.ts';
import { personAt } from './person.ts';

interface Setup {
  files?: Files;
  policy?: string;
  mode?: string;
  workspace?: string;
  dataDir?: string;
  /** By default a call that needs a person returns `pending_approval` at once. */
  holdMs?: number;
  env?: Record<string, string>;
  /** Also serves the interface, at `consoleUrl`. */
  browser?: boolean;
}

/** The real control plane in this process, with a clock that can be moved and a reviewer. It admits nobody. */
export async function startPlane({ dataDir, mode, holdMs = 0, env = {}, browser }: Setup, options = {}) {
  const clock = new TestClock();
  const notices = [];
  const plane = await startControlPlane({
    dataFolder: dataDir,
    port: 0,
    holdMs,
    startMode: mode,
    allowBypass: mode === 'bypassPermissions',
    host: {
      channel: 'browser',
      buildFolder: BUILD,
      launcher: { command: process.execPath, args: [REINS] },
      notify: (notice) => notices.push(notice),
    },
    env: { ...process.env, ...env },
    clock,
    findKeychain: async () => undefined,
    ...options,
  });
  onTestFinished(() => plane.close());

  const person = personAt((method, input) => plane.console.call(plane.owner(), method, input));
  const { baseUrl } = plane.http;
  const consoleUrl =
    browser && new BrowserConsole(plane.http, plane.console, plane.owner, plane.exports, BUILD).newLink();
  return { plane, clock, notices, person, baseUrl, consoleUrl };
}

/** That control plane, with a trusted workspace and one agent. */
export async function startReins({ files, policy, ...given }: Setup = {}, options = {}) {
  const { workspace = gitRepo(files), dataDir = tempFolder() } = given;
  if (policy !== undefined) writeFiles(dataDir, { 'policy.yaml': policy });
  const { plane, clock, notices, person, baseUrl, consoleUrl } = await startPlane(
    { ...given, dataDir },
    options,
  );
  const { id: workspaceId } = await person.api('trustWorkspace', { root: workspace, warned: true });
  const tokenFor = async (name: string) => (await person.api('createToken', { name, workspaceId })).token;
  const connect = async (name = 'coder') => httpAgent(`${baseUrl}/mcp`, await tokenFor(name));
  const agent = await connect();

  /** Makes a call that must ask, approves it, and gives its result. */
  const approved = async (tool: string, args: object) => {
    const pending = await agent.call(tool, args);
    if (pending.status !== 'pending_approval') throw new Error(`It did not ask: ${JSON.stringify(pending)}`);
    await person.api('decide', { id: pending.approval_id, outcome: 'approved' });
    return agent.outcome(pending);
  };
  return {
    plane,
    clock,
    notices,
    person,
    agent,
    approved,
    connect,
    tokenFor,
    baseUrl,
    consoleUrl,
    workspace,
    workspaceId,
    dataDir,
  };
}
