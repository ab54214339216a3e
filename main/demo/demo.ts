import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY } from '../../shared/limits';
import type { Person } from '../../shared/trace';
import type { HttpServer } from '../net/http';
import type { Host } from '../console/host';
import type { Agents } from '../sessions/agents';
import type { Sessions } from '../sessions/sessions';
import { locateFolder, type Workspaces } from '../sessions/workspaces';
import type { DemoAgent } from './demo-agent';
import { DEMO_FILES, DEMO_TASK } from './project';

interface Services {
  agents: Agents;
  sessions: Sessions;
  workspaces: Workspaces;
  http: HttpServer;
  host: Host;
}

/** A real MCP client with a small real task, in a temporary workspace. It has no power that other agents lack. */
export class Demo {
  private cleanUp?: () => Promise<void>;

  constructor(private readonly services: Services) {}

  async start(by: Person): Promise<void> {
    const { agents, sessions, workspaces, http } = this.services;
    const { DemoAgent } = await import('./demo-agent');
    const earlier = this.close();

    const folder = mkdtempSync(join(tmpdir(), 'reins-demo-'));
    for (const [name, content] of Object.entries(DEMO_FILES)) writeFileSync(join(folder, name), content);
    const workspace = workspaces.trust(locateFolder(folder), by);
    const { id } = agents.admit('demo', workspace, by);
    const agent = new DemoAgent();
    this.cleanUp = async () => {
      if (agents.find('demo', workspace)) sessions.revokeAgent(id);
      workspaces.forget(workspace, by);
      rmSync(folder, { recursive: true, force: true });
      await agent.close();
    };

    await earlier;
    await agent.connect(`${http.baseUrl}/mcp`, agents.issueToken(id, DAY, by).token);
    // It fails only by losing its connection, when it is revoked or Reins stops.
    this.work(agent).catch(() => {});
  }

  async close(): Promise<void> {
    const { cleanUp } = this;
    this.cleanUp = undefined;
    await cleanUp?.();
  }

  private async work(agent: DemoAgent): Promise<void> {
    let report = '';
    for (const step of DEMO_TASK) {
      const { status, message, stdout } = await agent.call(step);
      report = (stdout || message || status).trim();
      if (status !== 'ok') break;
    }
    this.services.host.notify({
      title: 'The demo agent has finished',
      body: `${report} Its steps are in Traces.`,
    });
  }
}
