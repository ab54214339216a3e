import type { ActionName } from '../../../shared/actions';
import type { Part } from '../../../shared/part';
import { escapePattern } from '../../core/policy/patterns';

/** It is never taken for a read: Reins cannot see what a server does, and its annotations are only hints. */
export function serverPart(action: ActionName, named: Record<string, string>): Part {
  const entries = Object.entries(named);
  return {
    action,
    kind: 'other',
    fields: Object.fromEntries(entries.map(([field, value]) => [field, [value]])),
    suggest: Object.fromEntries(entries.map(([field, value]) => [field, escapePattern(field, value)])),
  };
}
