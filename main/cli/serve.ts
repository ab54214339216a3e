import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { DAY, SECOND } from '../../shared/limits';
import { keepHeapSmall } from '../base/heap';
import type { ControlPlane } from '../control-plane';
import { type LocatedFolder, locateFolder } from '../platform/folder-identity';
import { planeOptions } from './host';
import { type RunOptions, withRunOptions } from './options';
import { printable } from './terminal';
import { untilStopped } from './until-stopped';

export function addServe(program: Command): void {
  withRunOptions(program.command('serve').description('run Reins with its interface in a browser')).action(
    (_, command: Command) => serve(command.optsWithGlobals()),
  );
}

export async function serve(options: RunOptions, { demo = false } = {}): Promise<void> {
  const [{ startControlPlane }, { BrowserConsole }] = await Promise.all([
    import('../control-plane'),
    import('../entries/console/browser-console'),
  ]);
  const base = planeOptions(options);
  const { host } = base;
  const folder = options.workspace === undefined ? undefined : locateFolder(options.workspace);
  const plane = await startControlPlane({
    ...base,
    port: options.port,
    holdMs: options.hold * SECOND,
    startMode: options.mode,
    allowBypass: options.dangerouslyAllowBypass ?? false,
    gatewayConfig: options.gatewayConfig,
  });

  const stopCatching = plane.log.catchStrayErrors();
  try {
    const stopped = untilStopped();
    const browser = new BrowserConsole(
      plane.http,
      plane.console,
      plane.owner,
      plane.exports,
      host.buildFolder,
      plane.aside,
    );
    const agents = admitNamed(plane, options, folder);
    const { baseUrl } = plane.http;
    announce({ baseUrl, mcpUrl: `${baseUrl}/mcp`, consoleUrl: browser.newLink(), agents }, options);

    keepHeapSmall();

    const input = createInterface({ input: process.stdin }).on('line', () => {
      const consoleUrl = browser.newLink();
      console.log(options.json ? JSON.stringify({ consoleUrl }) : `Open ${consoleUrl}`);
    });
    if (demo) {
      await plane.demo.start(plane.preferences.person('terminal'));
      host.notify({ title: "The demo's Todo page", body: `${plane.demo.url}` });
    }
    await stopped;
    input.close();
    process.stdin.destroy();
  } finally {
    await plane.close().finally(stopCatching);
  }
}

/** The operator typed these, so they need no admission. Returns each agent's new token. */
function admitNamed(
  { agents, workspaces, preferences }: ControlPlane,
  { agent: names = [], mode }: RunOptions,
  folder: LocatedFolder | undefined,
): Record<string, string> {
  const operator = preferences.person('terminal');
  const workspace = folder && workspaces.trust(folder, operator);
  const warning = folder && workspaces.warningAbout(folder);
  if (warning) console.error(printable(`reins: ${warning}`));
  return Object.fromEntries(
    names.map((name) => {
      const { id } = agents.admit(name, workspace, operator);
      if (mode) agents.setMode(id, mode, operator);
      return [name, agents.issueToken(id, preferences.settings.tokenDays * DAY, operator).token];
    }),
  );
}

function announce(
  ready: { baseUrl: string; mcpUrl: string; consoleUrl: string; agents: Record<string, string> },
  { json }: RunOptions,
): void {
  if (json) return console.log(JSON.stringify(ready));
  console.log(`Reins is running. MCP is at ${ready.mcpUrl}`);
  for (const [name, token] of Object.entries(ready.agents))
    console.log(`Token of ${name}, shown once: ${token}`);
  console.log(
    `\nOpen ${ready.consoleUrl}\n\nThe link works once. Press Enter for a new one, or Ctrl+C to stop.`,
  );
}
