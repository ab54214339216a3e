import { expect } from 'vitest';
import { cardDigestOf, statementOf } from '../../../shared/team/ballot.ts';
import { digestOf } from '../../../shared/team/digest.ts';
import { SimulatedDevice } from './simulated-device.ts';

/** A simulated device of this signed-in person's, linked to the process at `address`. */
export async function deviceOf(owner, address, name?, report?) {
  return new SimulatedDevice(name, report).join((await owner.api('inviteDevice')).link, address);
}

/** Waits until the person sees the card that has this id on its device, and gives it as the hub shows it. */
export async function shownTo(person, { id }) {
  let shown;
  const look = async () =>
    (shown = (await person.api('approvals')).find(({ remote }) => remote.approval === id));
  await expect.poll(look, { interval: 10 }).toBeDefined();
  return shown;
}

/** What the person's browser would sign and send for a card that it shows: the ballot, and the input of `decide`. */
export async function ballotOn(person, card, outcome = 'approved', { comment = '', choice } = {}) {
  const [{ team }, preview] = await Promise.all([
    person.api('hubStatus'),
    person.api('approvalPreview', { id: card.id }),
  ]);
  const ballot = {
    device: card.remote.device.id,
    approval: card.remote.approval,
    card: cardDigestOf(card, preview),
    outcome,
    comment: digestOf(comment),
    choice,
    person: person.id,
  };
  const assertion = person.key.sign(statementOf(team.id, ballot));
  return {
    ballot: { ...ballot, assertion },
    input: { id: card.id, outcome, comment, choice, signed: { card: ballot.card, assertion } },
  };
}

export const vote = async (person, ...ballot) =>
  person.api('decide', (await ballotOn(person, ...ballot)).input);
