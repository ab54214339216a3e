import { ErrorCode, type GetPromptResult, type Prompt } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import { type Result, untraced } from '../../../shared/trace';
import type { Log } from '../../base/log';
import type { Waiter } from '../../core/gate/call';
import type { Calls } from '../../core/gate/calls';
import type { Gate } from '../../core/gate/gate';
import { REINS } from '../../core/gate/runner';
import type { Session } from '../../core/sessions/session';
import type { Listing, Skills } from '../../features/skills/skills';

const skillSchema = z.object({
  description: z.string(),
  files: z.array(z.object({ path: z.string(), text: z.string() })),
});

const UNFINISHED = 'This waits for a person in Reins. Get the prompt again once they have approved it.';

/** A workspace's skills, as MCP prompts. A client that is not yet admitted has none. */
export class Prompts {
  constructor(
    private readonly skills: Skills,
    private readonly gate: Gate,
    private readonly calls: Calls,
    private readonly log: Log,
  ) {}

  list(session: Session | undefined): Prompt[] {
    const listing = session ? this.skills.list(session) : [];
    if (listing instanceof ReinsError)
      throw protocolError(untraced(this.log.explain(listing, 'prompts/list')));
    return listing;
  }

  /** Equal for as long as `list` would answer the same. It costs no reading. */
  stamp(session: Session | undefined): string {
    const listing: Listing = session ? this.skills.latest(session) : [];
    return listing instanceof ReinsError ? listing.message : JSON.stringify(listing);
  }

  async get(admitted: Promise<Session>, name: string, waiter: Waiter): Promise<GetPromptResult> {
    const result = await admitted
      .then((session) => this.read(session, name, waiter))
      .catch((error: unknown) => untraced(this.log.explain(error, 'prompts/get')));
    if (result.status !== 'ok') throw protocolError(result);
    const { description, files } = skillSchema.parse(result);
    return {
      description,
      messages: files.map(({ path, text }) => ({
        role: 'user',
        content: { type: 'text', text: `From ${path}:\n\n${text}` },
      })),
    };
  }

  private async read(session: Session, name: string, waiter: Waiter): Promise<Result> {
    const { gate, calls } = this;
    try {
      const intent = createIntent('tool/skill/read', { name });
      return await gate
        .submit({ intent, session, runner: REINS, parent: waiter.parent })
        .wait(waiter, calls.patience);
    } catch (error) {
      return gate.refuse({ session, runner: REINS }, 'prompts/get', error);
    }
  }
}

/** A prompt has no failed result, so the SDK sends this as a JSON-RPC error. */
function protocolError(result: Result): Error {
  const { code, message } = result;
  const isUnknown = code === 'NOT_FOUND' || code === 'INVALID_PARAMS';
  return Object.assign(new Error(code ? `${code}: ${message}` : UNFINISHED), {
    code: isUnknown ? ErrorCode.InvalidParams : ErrorCode.InternalError,
    data: result,
  });
}
