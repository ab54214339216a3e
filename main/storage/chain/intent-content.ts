import type { Trace } from '../../../shared/trace';
import { sha256 } from '../../base/digest';

/** The parameters that carry what is written or sent. The others say where it goes, or what is run. */
const CONTENT =
  /(?<=[?&](?:content|old_text|new_text|edits|changes|body|headers|input|arguments|params|code|plan|value)=)[^&]+/g;
/** The query of a call that was not valid cannot be told apart into parameters. */
const QUERY = /(?<=\?).+/s;
const DIGEST = /^sha256-[0-9a-f]{64}$/;

/** The trace with a digest in place of each piece of content in its intent. It is the same object if there is none. */
export function withoutContent(trace: Trace): Trace {
  const intent = trace.intent.replace(trace.action === 'invalid' ? QUERY : CONTENT, (value) =>
    DIGEST.test(value) ? value : `sha256-${sha256(value)}`,
  );
  return intent === trace.intent ? trace : { ...trace, intent };
}
