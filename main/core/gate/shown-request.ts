import { clip } from '../../../shared/clip';
import { attemptOf, type Intent } from '../../../shared/intent';
import { formatUri } from '../../../shared/intent-uri';
import type { Trace } from '../../../shared/trace';
import { job } from '../../base/aside';
import type { Mask } from '../secrets/redactor';
import { abridge } from './request';

export const LONGEST_SUMMARY = 300;

/** What a client says of a call, besides what it asks for. */
export type Remarks = Pick<Trace, 'subagent' | 'tool' | 'description'>;

/** What a trace says of its request. Each text is masked whole before it is cut. */
export const SHOW_REQUEST = job(
  'show a request',
  (mask: Mask, attempt: Intent | string, remarks: Remarks): Pick<Trace, 'intent' | 'summary'> & Remarks => {
    const whole = (value: string) => abridge(mask(value));
    const short = (text: string) => clip(mask(text), LONGEST_SUMMARY);
    const isText = typeof attempt === 'string';
    return {
      intent: isText ? whole(attempt) : formatUri(attempt, whole),
      summary: short(
        isText ? `make a call that is not valid: ${attempt.replace(/\?.+/s, '?…')}` : attemptOf(attempt),
      ),
      subagent: remarks.subagent && short(remarks.subagent),
      tool: remarks.tool && short(remarks.tool),
      description: remarks.description && short(remarks.description),
    };
  },
);
