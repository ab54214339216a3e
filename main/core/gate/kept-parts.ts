import type { Part } from '../../../shared/part';
import { job } from '../../base/aside';
import { type Mask, maskAll } from '../secrets/redactor';

/**
 * What a trace keeps of the parts that were judged. Another spelling of a command has lost its quotes, so a password
 * may no longer be recognised in it. Of a part that holds one, only those spellings stay in which something was masked.
 */
export const KEEP_PARTS = job('keep parts', (mask: Mask, parts: Part[]): Part[] =>
  parts.map((part) => {
    const kept = maskAll(part, mask);
    for (const [field, spellings] of Object.entries(kept.aliases ?? {})) {
      const holdsSecret = part.fields[field]?.some((value, at) => value !== kept.fields[field]?.[at]);
      const isMasked = (spelling: string, at: number) => spelling !== part.aliases?.[field]?.[at];
      if (holdsSecret) kept.aliases = { ...kept.aliases, [field]: spellings.filter(isMasked) };
    }
    return kept;
  }),
);
