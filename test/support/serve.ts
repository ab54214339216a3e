import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { httpAgent } from './agent.ts';
import { REINS } from './command.ts';
import { gitRepo, tempFolder } from './folders.ts';
import { signIn } from './person.ts';

/** Starts the built `reins serve`, and stops it when the test ends. `agents: []` admits nobody. */
export async function serve({
  dataDir = tempFolder(),
  workspace = gitRepo(),
  agents = ['coder'],
  args = ['--port', '0'],
  env = {},
  wrapper = [],
} = {}) {
  const named =
    agents.length > 0 ? ['--workspace', workspace, ...agents.flatMap((name) => ['--agent', name])] : [];
  const [command, ...rest] = [
    ...wrapper,
    process.execPath,
    REINS,
    'serve',
    '--json',
    '--data-dir',
    dataDir,
    ...named,
    ...args,
  ];
  const child = spawn(command, rest, { env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(() => stop());

  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextLine = async () => {
    const { value } = await lines.next();
    if (value === undefined) throw new Error(`reins serve ended: ${(await exited) && stderr}`);
    return JSON.parse(value);
  };
  const ready = await nextLine();

  /** What pressing Enter in the terminal prints. */
  const newLink = async () => {
    child.stdin.write('\n');
    return (await nextLine()).consoleUrl;
  };
  return {
    ...ready,
    dataDir,
    workspace,
    child,
    stop,
    newLink,
    stderr: () => stderr,
    connect: (name = agents[0]) => httpAgent(ready.mcpUrl, ready.agents[name]),
    signIn: async () => signIn(await newLink()),
  };
}
