import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY } from '../../../shared/limits';
import type { Person } from '../../../shared/trace';
import type { Workspace } from '../../core/sessions/workspaces';
import { locateFolder } from '../../platform/folder-identity';
import type { Cell } from '../../storage/state';
import type { Needs } from '../services';
import type { DemoAgent } from './demo-agent';
import { DEMO_FILES } from './project';
import { type DemoTask, FIX_PROJECT, WORK_ON_TODO } from './tasks';

export type DemoNeeds = Needs<
  | 'agents'
  | 'workspaces'
  | 'http'
  | 'host'
  | 'changes'
  | 'state'
  | 'sessions'
  | 'turns'
  | 'preferences'
  | 'log'
>;

interface Services extends DemoNeeds {
  pagesOf: (agentId: string) => number;
  removeRulesOf: (root: string, by: Person) => void;
}

/** A real MCP client with a small real task, in a temporary workspace. It has no power that other agents lack. */
export class Demo {
  private running?: { url: string; agentId: string; session?: string; stop(): Promise<void> };
  /** Starts and stops wait for each other, so that none leaves a server or a folder behind. */
  private queue: Promise<unknown> = Promise.resolve();
  /** It is stored, so that the next start can clean up after a crash. */
  private readonly workspace: Cell<Workspace>;

  constructor(private readonly services: Services) {
    this.workspace = services.state.cell('demo-workspace');
    services.agents.events.on('revoked', (id) => {
      if (id === this.running?.agentId) void this.close();
    });
  }

  /** The Todo page's address, while the demo runs. */
  get url(): string | undefined {
    return this.running?.url;
  }

  /** Its session, once it has finished a task. */
  get session(): string | undefined {
    return this.running?.session;
  }

  start(by: Person): Promise<void> {
    return this.afterStopping(() => this.launch(by));
  }

  close(): Promise<void> {
    return this.afterStopping();
  }

  /** Removes the demo's folder with its agents and rules. A step that fails is logged, and the rest go on. */
  removeWorkspace(): void {
    const { agents, workspaces, preferences, host, log, removeRulesOf } = this.services;
    const workspace = this.workspace.get();
    if (!workspace) return;
    const by = preferences.person(host.channel);
    const steps = [
      ...agents
        .all()
        .flatMap(({ id, workspace: own }) => (own?.id === workspace.id ? () => agents.revoke(id) : [])),
      () => workspaces.find(workspace) && workspaces.forget(workspace, by),
      () => removeRulesOf(workspace.root, by),
      () => rmSync(workspace.root, { recursive: true, force: true }),
      () => this.workspace.clear(),
    ];
    for (const step of steps) {
      try {
        step();
      } catch (error) {
        log.explain(error, 'cleaning up after the demo');
      }
    }
  }

  private afterStopping(next?: () => Promise<void>): Promise<void> {
    const done = this.queue.then(async () => {
      const { running } = this;
      this.running = undefined;
      await running?.stop();
      await next?.();
    });
    this.queue = done.catch(() => {});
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
    this.workspace.set(workspace);
    const { id } = agents.admit('demo', workspace, by);
    const agent = new DemoAgent();
    const todo = await serveTodo(host.buildFolder, { reinsUrl: http.baseUrl, approvals: 'reins' });
    const unsubscribe = this.whenPaired(id, () => this.perform(WORK_ON_TODO, agent, id));
    this.running = {
      url: todo.url,
      agentId: id,
      stop: async () => {
        unsubscribe();
        await todo.close();
        this.removeWorkspace();
        await agent.close();
        changes.announce('status');
      },
    };
    changes.announce('status');

    await agent.connect(`${http.baseUrl}/mcp`, agents.issueToken(id, DAY, by).token);
    this.perform(FIX_PROJECT, agent, id);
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

  /** Tells of the prompt and of the turn's end, as a real client's hooks would. */
  private perform(task: DemoTask, agent: DemoAgent, agentId: string): void {
    const { sessions, turns, changes } = this.services;
    const [session] = sessions.of(agentId);
    if (!session) return;
    turns.begin(session, task.prompt);
    task.work(agent).then(
      (reply) => {
        if (this.running?.agentId !== agentId) return;
        this.running.session = session.id;
        turns.finish(session, reply);
        changes.announce('status');
        changes.send({ type: 'suggest', to: { screen: 'sessions', item: session.id } });
      },
      // It fails only by losing its connection, when it is revoked or Reins stops.
      () => {},
    );
  }
}
