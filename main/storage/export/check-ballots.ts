import type { ProvenBallot, VerifiedTeam } from '../../../shared/audit';
import { messageOf } from '../../../shared/errors';
import { jsonIn, isRecord } from '../../../shared/json';
import type { Entry } from '../../../shared/team/entries';
import { teammate } from '../../../shared/team/team';
import { forged } from './check-chains';
import { claimsIn, TeamHistory } from './team-history';

/** Follows the logs in a bundle, and holds each ballot against them. Each method throws a `BundleFault`. */
export class BallotCheck {
  /** A device has one for each team that it has been in. */
  private readonly logs: TeamHistory[] = [];
  /** A trace that waited has its first ballots in several records. */
  private readonly proven = new Map<string, ProvenBallot>();

  get teams(): VerifiedTeam[] {
    return this.logs.flatMap(({ team }) =>
      team
        ? { id: team.id, name: team.name, origin: team.origin, hubKey: team.hubKey, entries: team.head.seq }
        : [],
    );
  }

  get ballots(): ProvenBallot[] {
    return [...this.proven.values()];
  }

  nameOf(person: string): string | undefined {
    return this.logs.at(-1)?.nameOf(person);
  }

  async follow(entry: Entry): Promise<void> {
    const body = jsonIn(entry.body);
    if (this.logs.length === 0 || (isRecord(body) && body.seq === 1)) this.logs.push(new TeamHistory());
    await this.logs
      .at(-1)
      ?.add(entry)
      .catch((error: unknown) => {
        throw forged(messageOf(error));
      });
  }

  /** Where the `device` is not known yet, the caller must compare it with that of each proven ballot. */
  async add(seq: number, record: string, device?: string): Promise<void> {
    const { request = '', summary = '', status = '', ballots = [] } = claimsIn(record) ?? {};
    for (const ballot of ballots) {
      const signers = await Promise.all(
        this.logs.map(async (log) => ballot && log.signerOf(ballot, request)),
      );
      const at = signers.findIndex(Boolean);
      const [signer, team] = [signers[at], this.logs[at]?.team];
      if (!ballot || !signer || !team || ballot.device !== (device ?? ballot.device))
        throw unsigned(seq, device);
      const { person, outcome } = ballot;
      const isRevoked = !teammate(team, person)?.passkeys.some(({ id }) => id === ballot.assertion.passkey);
      this.proven.set(JSON.stringify([ballot.device, request, person, outcome]), {
        ...{ device: ballot.device, seq, trace: request, summary, status, outcome, at: ballot.at },
        ...{ person, name: signer.name, revokedSince: isRevoked || undefined },
      });
    }
  }
}

export const unsigned = (seq: number, device?: string) =>
  forged(
    `Record ${seq}${device ? ` of the device ${device.slice(0, 12)}` : ''} has a ballot that nobody on the roster signed for that device and request.`,
    seq,
  );
