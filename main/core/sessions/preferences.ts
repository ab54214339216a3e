import type { Settings } from '../../../shared/settings';
import type { Channel, Person } from '../../../shared/trace';
import { osAccount } from '../../platform/account';
import type { State } from '../../storage/state';
import type { Trail } from '../trail/trail';

/** What the person has set, including the pause. All of it survives a restart. */
export class Preferences {
  settings: Settings;
  paused: boolean;

  constructor(
    private readonly state: State,
    private readonly trail: Trail,
    private readonly onChange: () => void,
  ) {
    const defaults: Settings = {
      reviewer: osAccount(),
      approvalMinutes: 480,
      tokenDays: 90,
      notifications: true,
      keepPrompts: true,
      retentionDays: null,
      retentionMiB: null,
      slowMs: { http: 5000, database: 5000, surface: 5000 },
    };
    this.settings = { ...defaults, ...state.cell<Partial<Settings>>('settings').get() };
    this.paused = state.cell<boolean>('paused').get() ?? false;
  }

  person(channel: Channel): Person {
    return { reviewer: this.settings.reviewer, os_account: osAccount(), channel };
  }

  update(changes: Partial<Settings>, by: Person): void {
    const after = { ...this.settings, ...changes };
    this.trail.change(
      {
        type: 'settings.changed',
        summary: 'The settings changed.',
        before: this.settings,
        after,
        by,
      },
      () => this.state.cell('settings').set(after),
    );
    this.settings = after;
    this.onChange();
  }

  setPaused(paused: boolean, by: Person): void {
    if (paused === this.paused) return;
    const done = paused ? 'paused' : 'resumed';
    this.trail.change({ type: `app.${done}`, summary: `All agents were ${done}.`, by }, () =>
      this.state.cell('paused').set(paused),
    );
    this.paused = paused;
    this.onChange();
  }
}

/** Whoever typed a command. */
export function terminalPerson(state?: State): Person {
  const reviewer = state?.cell<Partial<Settings>>('settings').get()?.reviewer ?? osAccount();
  return { reviewer, os_account: osAccount(), channel: 'terminal' };
}
