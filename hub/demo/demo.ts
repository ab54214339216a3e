import { setTimeout } from 'node:timers/promises';
import { randomId } from '../../main/base/digest';
import { type Defer, withDisposal } from '../../main/base/disposal';
import { teammate } from '../../shared/team/team';
import type { HubOptions } from '../options';
import { repeat } from '../repeat';
import { startHub } from '../start';
import { ScriptedPerson } from './scripted-person';
import { type DemoAgent, deploy, doChores, GROUP, POLICY, prepareRelease, PROJECT } from './story';

interface DemoOptions extends HubOptions {
  /** Starts a real device that joins by the invitation. It gives that device's agent once the managed policy is in force there. */
  startDevice: (invitation: string, files: Record<string, string>, defer: Defer) => Promise<DemoAgent>;
  /** Tells the newcomer what has happened. */
  say: (text: string) => void;
}

type Hub = Awaited<ReturnType<typeof startHub>>;

const LOOK_AGAIN_MS = 50;

/** A hub, a scripted team and two devices. One device's agent asks to deploy, and the newcomer's approval is the second. */
export function startDemo({ startDevice, say, ...options }: DemoOptions) {
  return withDisposal(async (defer) => {
    const hub = await startHub(options);
    defer(() => hub.close());
    const { admin, first, second, developers, visitor } = await foundTeam(hub);
    defer(
      repeat(hub, { pauseMs: 500, during: 'admitting a passkey' }, () => admitPasskey(hub, admin, visitor)),
    );

    const agentOf = async (owner: ScriptedPerson) =>
      startDevice((await owner.call('inviteDevice', {})).link, PROJECT, defer);
    const releaser = await agentOf(developers[0]);
    await doChores(await agentOf(developers[1]));
    await prepareRelease(releaser);

    let [attempts, isAsking, isClosing] = [0, false, false];
    defer(() => (isClosing = true));
    async function ask(): Promise<void> {
      isAsking = true;
      void deploy(releaser, ++attempts)
        .then(({ status, stdout, message }) => {
          const ending =
            status === 'ok'
              ? `It ran once, and printed: ${stdout?.trim()}`
              : `It did not succeed. ${message}`;
          say(
            `${ending}\nTraces shows who decided, with their signatures. Press Enter to have the agent ask again.`,
          );
        })
        .catch((error: unknown) => isClosing || hub.log.explain(error, "in the demo's agent"))
        .finally(() => (isAsking = false));
      const waits = () => isAsking;
      while (waits() && !(await first.approve('The change log reads well.'))) await setTimeout(LOOK_AGAIN_MS);
      if (waits())
        say(`An agent asks to deploy, which takes two reviewers. ${first.listed.name} has approved.`);
    }
    await ask();

    return {
      url: hub.origin,
      log: hub.log,
      /** It signs the newcomer in, once. */
      newLink: () => hub.people.signInLink(visitor, { screen: 'approvals' }),
      /** The other scripted reviewer approves or, if nothing waits, the agent asks again. */
      goOn: () => (isAsking ? second.approve('Go ahead.') : ask()),
    };
  });
}

async function foundTeam(hub: Hub) {
  const admin = new ScriptedPerson(hub, 'Admin (scripted)', 'admin');
  const reviewer = (letter: string) =>
    new ScriptedPerson(hub, `Reviewer ${letter} (scripted)`, 'reviewer', [GROUP]);
  const developer = (number: number) => new ScriptedPerson(hub, `Developer ${number} (scripted)`, 'member');
  const [first, second] = [reviewer('A'), reviewer('B')];
  const developers = [developer(1), developer(2)] as const;
  const visitor = randomId();

  const { origin, signer } = hub;
  await admin.append({
    kind: 'founded',
    name: 'Demo team',
    origin,
    hub_key: signer.publicKey,
    person: admin.listed,
  });
  for (const { listed: person } of [first, second, ...developers])
    await admin.append({ kind: 'person', person });
  await admin.append({
    kind: 'person',
    person: { id: visitor, name: 'Visitor', role: 'admin', groups: [GROUP], passkeys: [] },
  });
  await admin.append({ kind: 'policy', text: POLICY });
  return { admin, first, second, developers, visitor };
}

/** A real admin would first compare the passkey's check code with its owner. */
async function admitPasskey({ teamLog }: Hub, admin: ScriptedPerson, visitor: string): Promise<void> {
  const person = teammate(teamLog.team, visitor);
  if (person?.passkeys.length !== 0) return;
  const passkeys = (await admin.call('invitations', {})).flatMap(({ invitee, offer }) =>
    'person' in invitee && invitee.person === visitor && offer && 'passkey' in offer ? offer.passkey : [],
  );
  if (passkeys.length > 0) await admin.append({ kind: 'person', person: { ...person, passkeys } });
}
