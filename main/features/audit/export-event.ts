import type { ControlEvent } from '../../../shared/audit';
import type { ExportChoice } from '../../../shared/console/traces';
import type { Person } from '../../../shared/trace';

export function exportEvent({ format, filter, content }: ExportChoice, by: Person): ControlEvent {
  return {
    type: 'audit.exported',
    summary: `An export as ${format} was started.`,
    after: { format, filter, content },
    by,
  };
}
