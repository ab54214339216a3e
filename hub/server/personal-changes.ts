import { Changes } from '../../main/core/console/changes';
import type { Clock } from '../../shared/clock';
import type { ConsoleEvent, Topic } from '../../shared/console/contract';
import type { Teammate } from '../../shared/team/roster';
import type { TeamLog } from '../people/team-log';

/** Changes that concern only some people, told to their browsers on this process. */
export class PersonalChanges {
  private readonly byPerson = new Map<string, Changes>();

  constructor(
    private readonly teamLog: TeamLog,
    private readonly clock: Clock,
  ) {}

  subscribe(person: string, listener: (event: ConsoleEvent) => void): () => void {
    const theirs = this.byPerson.get(person) ?? new Changes(this.clock);
    this.byPerson.set(person, theirs);
    return theirs.subscribe(listener);
  }

  announce(topic: Topic, concerns: (person: Teammate) => boolean): void {
    if (this.byPerson.size === 0) return;
    for (const person of this.teamLog.team.people)
      if (concerns(person)) this.byPerson.get(person.id)?.announce(topic);
  }

  close(): void {
    for (const changes of this.byPerson.values()) changes.close();
  }
}
