import { readJson } from '../../main/base/net/http';
import { failure, respond } from '../../main/entries/console/console-over-http';
import { ENTRANCE, entranceRoute } from '../../shared/console/hub/entrance';
import type { peopleMethods } from '../../shared/console/hub/people';
import { ReinsError } from '../../shared/errors';
import { validate } from '../../shared/intent';
import { DAY, KiB, MINUTE } from '../../shared/limits';
import { isSignedBy } from '../../shared/team/check-assertion';
import { VERSION } from '../../shared/version';
import type { HubFeature, HubHandlers, Services } from '../services';
import { Tickets } from './tickets';

export function startPeople(services: Services) {
  const { http, db, teamLog, signIns, signer, origin, log, alertsFor } = services;
  const tickets = new Tickets(services.mac, services.clock);

  async function answer(step: string, input: unknown) {
    if (step === 'welcome') {
      const ticket = tickets.issue('sign-in', 10 * MINUTE);
      return { founded: teamLog.isFounded, hubKey: signer.publicKey, ticket };
    }
    if (step === 'found') {
      const { ticket, entry } = validate(ENTRANCE.found.input, input);
      if (teamLog.isFounded || tickets.stateOf('setup', ticket) !== 'good')
        throw new ReinsError('UNAUTHORIZED', 'This setup link has been used, or has expired.');
      await teamLog.append(entry);
      return {
        credential: await signIns.start(teamLog.team.people[0]?.id ?? '', entry.assertion.passkey, ''),
      };
    }
    const { ticket, assertion } = validate(ENTRANCE.signIn.input, input);
    await teamLog.refresh();
    const person = teamLog.team.people.find(({ passkeys }) =>
      passkeys.some(({ id }) => id === assertion.passkey),
    );
    if (
      !person ||
      tickets.stateOf('sign-in', ticket) !== 'good' ||
      !(await isSignedBy(person.passkeys, origin, { purpose: 'sign-in', text: ticket }, assertion)) ||
      !(await tickets.use(ticket, db))
    )
      throw new ReinsError('UNAUTHORIZED', 'That passkey is not on the roster.');
    return { credential: await signIns.start(person.id, assertion.passkey, '') };
  }

  http.routes.post(entranceRoute(':step'), async (c) => {
    try {
      return respond(200, {
        ok: true,
        value: await answer(c.req.param('step') ?? '', await readJson(c, 64 * KiB)),
      });
    } catch (error) {
      const { code, message } = log.explain(error, 'signing in');
      return failure(400, code, message);
    }
  });

  const methods: HubHandlers<typeof peopleMethods> = {
    async hubStatus(_, me) {
      const { id, name, head } = teamLog.team;
      return { version: VERSION, me, team: { id, name, origin, head }, alerts: await alertsFor(me) };
    },
    appendEntry: ({ entry }) => teamLog.append(entry),
  };
  const feature: HubFeature = {
    methods,
    alerts: ({ role }) =>
      role === 'admin' && teamLog.problem ? [{ id: 'team-log', message: teamLog.problem }] : [],
  };
  const setupUrl = teamLog.isFounded ? undefined : `${origin}/#/setup/${tickets.issue('setup', DAY)}`;
  return { ...feature, setupUrl };
}
