import type { Card } from '../../../shared/console/approvals';
import type { CountedBallot, SignedBallot } from '../../../shared/team/ballot';
import { isCarried, type Jury, mayApprove, mayDeny } from '../../../shared/team/reviewers';
import type { Teammate } from '../../../shared/team/roster';
import { type Team, teammate } from '../../../shared/team/team';
import type { Decision } from '../../../shared/trace';

/** A ballot whose signature holds, for this very card. */
export interface Cast {
  ballot: CountedBallot;
  comment: string;
  /** The public key that signed. */
  key?: string;
}

interface Electorate {
  team: Team;
  owner: string;
}

/** The ballots on one card, and what they come to. Who is entitled is worked out anew each time, from the roster of that moment. */
export class BallotBox {
  private readonly cast: Cast[] = [];

  constructor(private readonly card: Pick<Card, 'reviewers' | 'choices'>) {}

  /** A hub sends a ballot again if it has missed the answer. */
  has({ assertion }: SignedBallot): boolean {
    return this.cast.some(({ ballot }) => ballot.assertion.signature === assertion.signature);
  }

  /** Takes the ballot, or says why it does not count. */
  add(cast: Cast, signer: Teammate, electorate: Electorate): string | undefined {
    const refusal = this.refusalOf(cast.ballot, signer, electorate);
    if (!refusal) this.cast.push(cast);
    return refusal;
  }

  approvers(electorate: Electorate): Teammate[] {
    return this.standing(electorate).map(({ person }) => person);
  }

  /** Undefined while more approvals are needed. One denial ends it. */
  decision(electorate: Electorate): Decision | undefined {
    const approvals = this.standing(electorate);
    const denial = this.cast.find(({ ballot }) => ballot.outcome === 'denied');
    if (denial) return decisionOf('denied', [denial], [...approvals, denial]);
    if (!isCarried(this.approvers(electorate), this.juryOf(electorate))) return undefined;
    return { ...decisionOf('approved', approvals, approvals), choice: approvals[0]?.ballot.choice };
  }

  private refusalOf(ballot: SignedBallot, signer: Teammate, electorate: Electorate): string | undefined {
    const jury = this.juryOf(electorate);
    const notAsked = `${signer.name} is not among those who may decide this request.`;
    if (ballot.outcome === 'denied') return mayDeny(signer, jury) ? undefined : notAsked;
    if (!mayApprove(signer, jury))
      return signer.id === jury.owner ? "The device's owner does not count for this request." : notAsked;

    const standing = this.standing(electorate);
    if (standing.some(({ person }) => person.id === signer.id))
      return `${signer.name} has approved this already, and each person counts once.`;
    const options = this.card.choices?.options ?? [];
    const optionOf = ({ choice }: SignedBallot) =>
      choice === undefined ? options[0] : options.find(({ value }) => value === choice);
    if (ballot.choice !== undefined && !optionOf(ballot)) return 'The card does not offer that choice.';
    const other = standing.find((earlier) => optionOf(earlier.ballot) !== optionOf(ballot));
    return (
      other && `${other.person.name} chose “${optionOf(other.ballot)?.title}”, and all must choose the same.`
    );
  }

  /** The approvals of those who are still entitled, and still have the passkey that signed. Each has one. */
  private standing(electorate: Electorate): (Cast & { person: Teammate })[] {
    const entitled = this.cast.flatMap((cast) => {
      const person = teammate(electorate.team, cast.ballot.person);
      const stands =
        cast.ballot.outcome === 'approved' &&
        person?.passkeys.some(({ key }) => key === cast.key) &&
        mayApprove(person, this.juryOf(electorate));
      return person && stands ? { ...cast, person } : [];
    });
    const latest = [...new Map(entitled.map((cast) => [cast.person.id, cast])).values()];
    // Someone who was entitled again after a gap may have chosen otherwise than those who came meanwhile.
    const choiceOf = (cast?: Cast) => cast?.ballot.choice ?? this.card.choices?.options[0]?.value;
    return latest.filter((cast) => choiceOf(cast) === choiceOf(entitled.at(-1)));
  }

  private juryOf({ owner }: Electorate): Jury {
    return { owner, needed: this.card.reviewers?.needed ?? [] };
  }
}

function decisionOf(outcome: Decision['outcome'], deciders: Cast[], counted: Cast[]): Decision {
  const comments = deciders.flatMap(({ ballot, comment }) =>
    comment ? (deciders.length > 1 ? `${ballot.name}: ${comment}` : comment) : [],
  );
  return {
    outcome,
    reviewer: deciders.map(({ ballot }) => ballot.name).join(', '),
    os_account: '',
    channel: 'hub',
    comment: comments.join('\n') || undefined,
    ballots: counted.map(({ ballot }) => ballot),
  };
}
