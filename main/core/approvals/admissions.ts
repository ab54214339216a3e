import { LRUCache } from 'lru-cache';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import { type Mode, MODE_DESCRIPTIONS, modeChoice } from '../../../shared/modes';
import { randomId } from '../../base/digest';
import { type LocatedFolder, locateFolder } from '../../platform/folder-identity';
import type { Redactor } from '../secrets/redactor';
import type { Agent, Agents } from '../sessions/agents';
import type { Modes } from '../sessions/modes';
import { shuttingDown } from '../sessions/sessions';
import type { Workspaces } from '../sessions/workspaces';
import { type Approvals, DENIAL_STANDS_MS } from './approvals';
import type { LateComments } from './comments';

/** The first is what a bare Approve gives. It is not the recommended one, since a wider mode should be chosen, not slipped into. */
const OFFERED: Mode[] = ['manual', 'acceptEdits', 'auto', 'plan'];

const SANDBOX =
  'It works on this machine. A sandboxed command writes only to the workspace, cannot read secret files, and asks for each host.';

interface Services {
  agents: Agents;
  workspaces: Workspaces;
  modes: Modes;
  approvals: Approvals;
  lateComments: LateComments;
  redactor: Redactor;
  clock: Clock;
  /** Why commands cannot be confined here, if they cannot. */
  sandboxProblem: () => Promise<string | undefined>;
}

/** Lets a person admit a client that arrives over the local socket, once for each client and workspace. */
export class Admissions {
  private readonly asked = new Map<string, Promise<Agent>>();
  private readonly refusals = new LRUCache<string, { at: number; comment?: string }>({ max: 1000 });
  private readonly closing = new AbortController();

  constructor(private readonly services: Services) {}

  admitted(client: string, path: string): Agent | undefined {
    const workspace = this.services.workspaces.find(locateFolder(path));
    return workspace && this.services.agents.find(client, workspace);
  }

  /** After a refusal only a call asks again, so that a client which merely reconnects raises no card. */
  async request(client: string, path: string, occasion: 'connection' | 'call'): Promise<Agent> {
    const known = this.admitted(client, path);
    if (known) return known;
    const folder = locateFolder(path);
    this.services.workspaces.assertTrustable(folder);
    const key = JSON.stringify([client, folder]);
    const refusal = this.refusals.get(key);
    if (
      refusal &&
      (occasion === 'connection' || this.services.clock.elapsed() - refusal.at < DENIAL_STANDS_MS)
    )
      throw refused(client, folder.root, refusal.comment);
    const admission =
      this.asked.get(key) ?? this.ask(key, client, folder).finally(() => this.asked.delete(key));
    this.asked.set(key, admission);
    return admission;
  }

  close(): void {
    this.closing.abort(shuttingDown());
  }

  private async ask(key: string, client: string, folder: LocatedFolder): Promise<Agent> {
    const { agents, workspaces, approvals, lateComments, redactor, clock, sandboxProblem } = this.services;
    const trusted = workspaces.find(folder) !== undefined;
    const warning = workspaces.warningAbout(folder);
    const { startMode } = agents;
    const problem = await sandboxProblem();
    const canBeGiven = (mode: Mode) => this.services.modes.available.includes(mode);
    const modes = startMode
      ? []
      : OFFERED.filter((mode) => canBeGiven(mode) && (mode !== 'auto' || problem === undefined));
    const options = modes.map((mode) => ({ ...modeChoice(mode), recommended: mode === 'auto' && !warning }));
    const { decision } = await approvals.ask({
      card: {
        id: randomId(),
        agent: client,
        scope: folder.root,
        summary: `connect and work in ${folder.root}`,
        reason: 'A client is admitted once for each workspace. Reins cannot check the name that it gives.',
        choices: startMode ? undefined : { label: 'How should it work here?', options },
      },
      preview: [
        ...(warning ? [{ kind: 'warning', text: warning } as const] : []),
        {
          kind: 'facts',
          rows: [
            ['Workspace', trusted ? folder.root : `${folder.root} (approving also trusts this folder)`],
            ['It may', 'read files there, except secret ones, and do what its mode allows'],
            startMode
              ? ['Mode', `${startMode}, as Reins was started with --mode. ${MODE_DESCRIPTIONS[startMode]}`]
              : ['Sandbox', problem ?? SANDBOX],
          ],
        },
      ],
      asker: 'admissions',
      signal: this.closing.signal,
    });
    const { outcome, comment, choice, ...person } = decision;
    if (outcome === 'denied') {
      agents.refuse(client, folder.root, person);
      this.refusals.set(key, { at: clock.elapsed(), comment });
      throw refused(client, folder.root, comment);
    }
    this.refusals.delete(key);
    const { id } = agents.admit(client, workspaces.trust(folder, person), person);
    const mode = modes.find((offered) => offered === choice);
    if (mode && canBeGiven(mode)) agents.setMode(id, mode, person);
    if (comment) lateComments.keep({ id }, 'connect', redactor.maskFor(folder.root)(comment));
    return agents.get(id);
  }
}

function refused(client: string, root: string, comment: string | undefined): ReinsError {
  const advice = `Stop, and tell the user. A call made ${DENIAL_STANDS_MS / SECOND} s or more after the refusal asks them again.`;
  const told = [`A person refused to admit ${client} to ${root}.`, comment, advice];
  return new ReinsError('NOT_ADMITTED', told.filter(Boolean).join(' '));
}
