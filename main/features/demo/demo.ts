import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY } from '../../../shared/limits';
import type { Person } from '../../../shared/trace';
import type { HttpServer } from '../../base/net/http';
import type { Changes } from '../../core/console/changes';
import type { Agents } from '../../core/sessions/agents';
import type { Workspaces } from '../../core/sessions/workspaces';
import { locateFolder } from '../../platform/folder-identity';
import type { Host } from '../host';
import type { DemoAgent } from './demo-agent';
import { DEMO_FILES, DEMO_TASK } from './project';

interface Services {
  agents: Agents;
  workspaces: Workspaces;
  http: HttpServer;
  host: Host;
  pagesOf: (agentId: string) => number;
  changes: Changes;
}

/** A real MCP client with a small real task, in a temporary workspace. It has no power that other agents lack. */
export class Demo {
  private running?: { url: string; cleanUp(): Promise<void> };
  /** Starts and stops take turns, so that none leaves a server or a folder behind. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly services: Services) {}

  /** The Todo page's address, while the demo runs. */
  get url(): string | undefined {
    return this.running?.url;
  }

  start(by: Person): Promise<void> {
    return this.afterStopping(() => this.launch(by));
  }

  close(): Promise<void> {
    return this.afterStopping();
  }

  private afterStopping(next?: () => Promise<void>): Promise<void> {
    const done = this.turn.then(async () => {
      const { running } = this;
      this.running = undefined;
      await running?.cleanUp();
      await next?.();
    });
    this.turn = done.catch(() => {});
    return done;
  }

  private async launch(by: Person): Promise<void> {
    const { agents, workspaces, http, host, changes } = this.services;
    const [{ DemoAgent }, { serveTodo }] = await Promise.all([
      import('./demo-agent'),
      import('./todo-server'),
    ]);

    const folder = mkdtempSync(join(tmpdir(), 'reins-demo-'));
    for (const [name, content] of Object.entries(DEMO_FILES)) writeFileSync(join(folder, name), content);
    const workspace = workspaces.trust(locateFolder(folder), by);
    const { id } = agents.admit('demo', workspace, by);
    const agent = new DemoAgent();
    const todo = await serveTodo(host.buildFolder, { reinsUrl: http.baseUrl, approvals: 'reins' });
    const unsubscribe = this.whenPaired(id, () => this.report(workOnTodo(agent)));
    this.running = {
      url: todo.url,
      async cleanUp() {
        unsubscribe();
        await todo.close();
        if (agents.find('demo', workspace)) agents.revoke(id);
        workspaces.forget(workspace, by);
        rmSync(folder, { recursive: true, force: true });
        await agent.close();
        changes.announce('status');
      },
    };
    changes.announce('status');

    await agent.connect(`${http.baseUrl}/mcp`, agents.issueToken(id, DAY, by).token);
    this.report(fixProject(agent));
  }

  private whenPaired(agentId: string, act: () => void): () => void {
    const { pagesOf, changes } = this.services;
    let pages = 0;
    return changes.subscribe(() => {
      const before = pages;
      pages = pagesOf(agentId);
      if (pages > before) act();
    });
  }

  private report(work: Promise<string>): void {
    const title = 'The demo agent has finished';
    work.then(
      (report) => this.services.host.notify({ title, body: `${report} Its steps are in Traces.` }),
      // It fails only by losing its connection, when it is revoked or Reins stops.
      () => {},
    );
  }
}

async function fixProject(agent: DemoAgent): Promise<string> {
  let report = '';
  for (const step of DEMO_TASK) {
    const { status, message, stdout } = await agent.call(step);
    report = (stdout || message || status).trim();
    if (status !== 'ok') break;
  }
  return report;
}

async function workOnTodo(agent: DemoAgent): Promise<string> {
  const added = await agent.invoke('add_task', { title: 'Try Reins with a web page' });
  if (added.status !== 'ok') return added.message ?? added.status;
  const record = added.response?.result?.result?.data?.id;
  for (const capability of ['toggle', 'delete']) {
    const { status, message } = await agent.invoke(capability, { record });
    if (status !== 'ok') return message ?? status;
  }
  return 'It added a task, marked it as done and deleted it.';
}
