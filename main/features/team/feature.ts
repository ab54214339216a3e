import { join } from 'node:path';
import type { membershipMethods, MembershipView } from '../../../shared/console/team';
import { teammate } from '../../../shared/team/team';
import { Thread } from '../../base/threads';
import type { Approvals } from '../../core/approvals/approvals';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import { fingerprintOf, Signer } from '../../storage/chain/signer';
import type { Needs } from '../services';
import { Joining } from './joining';
import { Link } from './link';
import { Membership } from './membership';
import { RemoteCards } from './remote-cards';
import type { TeamData, TeamWork } from './thread/worker';

export interface TeamFeature extends Feature {
  /** Raises the card that asks whether to join, and gives its id. */
  requestToJoin: (invitation: string) => Promise<string>;
  view: () => MembershipView | undefined;
}

/** This device's part in a team. With no team it starts no thread, and loads nothing of the network or of passkeys. */
export function startTeam(
  needs: Needs<
    | 'host'
    | 'env'
    | 'clock'
    | 'log'
    | 'dataFolder'
    | 'db'
    | 'state'
    | 'keys'
    | 'redactor'
    | 'trail'
    | 'changes'
    | 'alerts'
    | 'agents'
    | 'managed'
  >,
  approvals: Approvals,
  sandboxProblem: () => Promise<string | undefined>,
): TeamFeature {
  const { host, env, clock, dataFolder: folder, keys, changes, alerts, managed } = needs;
  const seed = keys.derive('checkpoint');
  let fingerprint: string | undefined;
  const device = () => (fingerprint ??= fingerprintOf(new Signer(seed).publicKey));
  const data: TeamData = { folder, env: { ...env }, seed };
  const newThread = () =>
    new Thread<TeamWork>(join(host.buildFolder, 'main', 'team-worker.cjs'), data, clock);

  const membership = new Membership(needs);
  const cards = new RemoteCards({ ...needs, approvals, membership, device });
  const link = new Link({
    ...needs,
    membership,
    cards,
    newThread,
    onChange,
    sandboxProblem,
  });
  const thread = newThread();
  const joining = new Joining({ ...needs, approvals, membership, thread, onJoined: () => link.restart() });

  function view(): MembershipView | undefined {
    const { member, contact, recordsWaiting } = membership;
    if (!member) return undefined;
    const { team, owner, joinedAt, parting } = member;
    return {
      ...{ team: team.name, origin: team.origin, owner: teammate(team, owner)?.name, device: device() },
      ...{ joinedAt, leaving: parting !== undefined, recordsWaiting },
      link: link.isConnected ? 'connected' : contact.refused ? 'refused' : 'connecting',
      problem: contact.problem,
      logProblem: parting ? undefined : link.logProblem,
      lastContact: contact.at,
      countersigned: contact.countersigned?.seq,
    };
  }

  function onChange(): void {
    const { present, contact } = membership;
    const refusal = contact.refused ? `The team's hub refuses this device. ${contact.problem}` : undefined;
    alerts.set('team', present && (refusal ?? link.logProblem), { screen: 'settings', item: 'team' });
    changes.announce('membership');
  }

  function alertOfPolicy(): void {
    const { problem, proposal, version } = managed.view() ?? {};
    const advice = `The team's managed policy v${version} has allow rules, which apply once you accept them in Rules.`;
    alerts.set('managed policy', problem, { screen: 'rules' });
    alerts.advise('managed allows', proposal && advice, { screen: 'rules' });
  }

  const methods: Handlers<typeof membershipMethods> = {
    membership: () => view() ?? null,
    joinTeam: async ({ invitation }) => ({ id: await joining.request(invitation) }),
    leaveTeam(_, by) {
      membership.leave(by);
      link.restart();
    },
    forgetTeam(_, by) {
      membership.forget(by);
      link.restart();
    },
    reconnectToHub: () => link.restart(),
  };
  return {
    methods,
    view,
    requestToJoin: (invitation) => joining.request(invitation),
    open() {
      approvals.events.on('changed', (id) => cards.update(id));
      membership.events.on('changed', () => cards.recountAll()).on('changed', onChange);
      managed.events.on('changed', alertOfPolicy);
      alertOfPolicy();
      link.restart();
    },
    async close() {
      joining.close();
      await Promise.all([link.close(), thread.close()]);
    },
  };
}
