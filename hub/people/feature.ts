import type { Alert } from '../../shared/console/app';
import type { peopleMethods } from '../../shared/console/hub/people';
import { ReinsError } from '../../shared/errors';
import { MINUTE } from '../../shared/limits';
import type { Teammate } from '../../shared/team/roster';
import { teammate } from '../../shared/team/team';
import { VERSION } from '../../shared/version';
import { repeat } from '../repeat';
import type { HubHandlers, Needs } from '../services';
import { serveEntrance, type Steps } from './entrance';
import { founding } from './founding';
import { Invitations } from './invitations';
import { linkSignIn } from './link-sign-in';
import { passkeySignIn } from './passkey-sign-in';
import { Provider } from './provider';
import { providerSignIn } from './provider-sign-in';
import { Tickets } from './tickets';

type PeopleNeeds = Needs<
  | 'env'
  | 'clock'
  | 'log'
  | 'metrics'
  | 'db'
  | 'teamLog'
  | 'signIns'
  | 'recordEvent'
  | 'signer'
  | 'mac'
  | 'http'
  | 'origin'
  | 'callerOf'
  | 'changes'
  | 'alertsFor'
>;

export function startPeople(needs: PeopleNeeds) {
  const { db, teamLog, signIns, signer, alertsFor } = needs;
  const tickets = new Tickets(needs.mac, needs.clock);
  const invitations = new Invitations(needs, tickets);
  const provider = Provider.fromEnvironment(needs);
  const { setupUrl, steps: foundingSteps } = founding(needs, tickets);
  const { signInLink, steps: linkSteps } = linkSignIn(needs);
  serveEntrance(needs, {
    welcome: {
      answer: () => ({
        founded: teamLog.isFounded,
        hubKey: signer.publicKey,
        provider: provider?.issuer.host,
        ticket: tickets.issue('sign-in'),
      }),
    },
    ...foundingSteps,
    ...linkSteps,
    ...passkeySignIn(needs, tickets),
    ...providerSignIn(needs, { provider, tickets, invitations }),
    ...invitationSteps(invitations, tickets),
  });

  const sweep = () => Promise.all([signIns.sweep(), invitations.sweep()]);
  const stopTidying = repeat(needs, { pauseMs: MINUTE, during: "checking the team's log" }, async () => {
    await teamLog.mend();
    if (teamLog.isFounded) await sweep();
  });

  /** A person acts for themselves, and an admin for anybody. */
  function onBehalfOf(id: string, by: Teammate): Teammate {
    if (id !== by.id && by.role !== 'admin')
      throw new ReinsError('UNAUTHORIZED', 'Only an admin may do that for somebody else.');
    const person = teammate(teamLog.team, id);
    if (!person) throw new ReinsError('NOT_FOUND', 'That person is not on the roster.');
    return person;
  }

  const methods: HubHandlers<typeof peopleMethods> = {
    async hubStatus(_, me) {
      const { id, name, origin, head } = teamLog.team;
      return { version: VERSION, me, team: { id, name, origin, head }, alerts: await alertsFor(me) };
    },
    roster: () => ({ head: teamLog.team.head, people: teamLog.team.people }),
    async teamHistory() {
      const { rows } = await db
        .selectFrom('refused_entries')
        .select(({ fn }) => fn.countAll<number>().as('rows'))
        .executeTakeFirstOrThrow();
      return { entries: teamLog.history.toReversed(), setAside: rows };
    },
    async appendEntry({ entry }) {
      await teamLog.append(entry);
      await sweep();
    },
    invitePerson: (newcomer, by) => invitations.invite({ newcomer }, by),
    invitePasskey: ({ person }, by) => invitations.invite({ person: onBehalfOf(person, by).id }, by),
    offerPasskey: ({ passkey }, by) => invitations.offer(passkey, by),
    invitations: (_, by) => invitations.visibleTo(by),
    cancelInvitation: ({ id }, by) => invitations.cancel(id, by),
    signIns: (_, by) => signIns.of(by),
    signOut: ({ person, id }, by) => signIns.end(onBehalfOf(person, by), id, by),
  };

  function alerts({ role, passkeys }: Teammate): Alert[] {
    const all: Alert[] = [];
    if (role === 'admin' && teamLog.problem) all.push({ id: 'team-log', message: teamLog.problem });
    if (role !== 'auditor' && passkeys.length === 0) {
      const message = 'You have no passkey on the roster yet, so you cannot approve or deny anything.';
      all.push({ id: 'no-passkey', message, to: { screen: 'account' }, advisory: true });
    }
    return all;
  }

  const close = () => Promise.all([stopTidying(), provider?.close()]);
  return { methods, alerts, close, setupUrl, signInLink };
}

function invitationSteps(
  invitations: Invitations,
  tickets: Tickets,
): Steps<'invitation' | 'accept' | 'standing'> {
  const about = ({ ticket }: { ticket: string }) => tickets.ifGenuine('invitation', ticket);
  return {
    invitation: { about, answer: ({ ticket }) => invitations.termsOf(ticket) },
    accept: {
      about,
      answer: ({ ticket, passkey }, { address }) =>
        invitations.accept(ticket, passkey, address).then(() => null),
    },
    standing: { about, answer: ({ ticket, passkey }) => invitations.standingOf(ticket, passkey) },
  };
}
