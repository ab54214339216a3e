import type { ControlEvent } from '../../../shared/audit';
import type { Person } from '../../../shared/trace';
import type { ExportRequest } from '../../storage/export/export-trail';

export function exportEvent(
  { format, filter, content }: Pick<ExportRequest, 'format' | 'filter' | 'content'>,
  by: Person,
): ControlEvent {
  return {
    type: 'audit.exported',
    summary: `An export as ${format} was started.`,
    after: { format, filter, content },
    by,
  };
}
