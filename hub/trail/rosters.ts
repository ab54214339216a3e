import type { Trace } from '../../shared/trace';
import type { CountedBallot } from '../../shared/team/ballot';
import { type Claims, TeamHistory } from '../../main/storage/export/team-history';
import type { TeamLog } from '../people/team-log';

/** More than any rule can ask for. Each takes a moment to check, and a device can claim any number. */
const MOST_BALLOTS = 500;

/** The roster as it has been at any time, since traces outlast the people in them. */
export class Rosters {
  private readonly history = new TeamHistory();
  private following: Promise<void> = Promise.resolve();

  constructor(private readonly teamLog: TeamLog) {}

  /** Takes in the entries that this process knows of. The other methods answer from those. */
  catchUp(): Promise<void> {
    return (this.following = this.following.then(async () => {
      for (const entry of this.teamLog.entriesAfter(this.history.team?.head.seq ?? 0))
        await this.history.add(entry);
    }));
  }

  nameOf(person: string): string {
    return this.history.nameOf(person) ?? '';
  }

  /** Whether each ballot in a trace is by the person whom it names, and a decision made on the hub has one that says so. */
  async bearOut({ id, decision, ballots: waiting = [] }: Trace, device: string): Promise<boolean> {
    const ballots = [...waiting, ...(decision?.ballots ?? [])];
    if (ballots.length > MOST_BALLOTS) return false;
    for (const ballot of ballots)
      if ((await this.signerOf(ballot, id, device))?.name !== ballot.name) return false;
    return decision?.channel !== 'hub' || ballots.some(({ outcome }) => outcome === decision.outcome);
  }

  /** Whether each ballot holds, by the log up to that entry. */
  async proves({ request, ballots }: Claims, device: string, entries: number): Promise<boolean> {
    if (ballots.length > MOST_BALLOTS) return false;
    for (const ballot of ballots)
      if (!ballot || ballot.roster > entries || !(await this.signerOf(ballot, request, device))) return false;
    return true;
  }

  private async signerOf(ballot: CountedBallot, request: string, device: string) {
    return ballot.device === device ? this.history.signerOf(ballot, request) : undefined;
  }
}
