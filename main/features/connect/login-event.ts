import type { ControlEvent } from '../../../shared/audit';
import type { Person } from '../../../shared/trace';

export function loginEvent(enabled: boolean, by: Person): ControlEvent {
  return { type: 'settings.changed', summary: `Reins ${enabled ? 'now' : 'no longer'} starts at login.`, by };
}
