import { setMaxListeners } from 'node:events';
import { ReinsError } from '../../../shared/errors';
import { randomId } from '../../base/digest';
import type { Executor } from '../../core/gate/executor';
import type { Place, Places } from '../../core/gate/place';
import type { FileScope } from '../../core/policy/file-scope';
import type { Session } from '../../core/sessions/session';
import { below } from '../../platform/paths';

const MOST_PER_SESSION = 16;
const READ_ONLY: Place['policy'] = { mode: 'dontAsk', readOnly: true };

/** Read-only children of a session. Reins runs no subagent; it only scopes the calls that name one. */
export class Delegates implements Places {
  private readonly held = new WeakMap<Session, Map<string, Place & { end(): void }>>();

  constructor(
    private readonly scope: FileScope,
    private readonly onChange: () => void,
  ) {}

  enter(session: Session, handle: string): Place | undefined {
    return this.held.get(session)?.get(handle);
  }

  namesOf(session: Session): string[] {
    return [...(this.held.get(session)?.values() ?? [])].map(({ name }) => name);
  }

  readonly open: Executor<'tool/delegate/open'> = ({ name, paths: written }, context) => {
    const { session } = context;
    // G6: each must lie inside the parent's own workspace.
    const paths = written?.map((path) => this.scope.target(context, 'tool/file/list', path, 'name').path);
    const run = () => {
      const own = this.held.get(session) ?? new Map<string, Place & { end(): void }>();
      if (own.size >= MOST_PER_SESSION)
        throw new ReinsError(
          'LIMIT_EXCEEDED',
          `A session may have ${MOST_PER_SESSION} delegates. Close one.`,
        );
      const [handle, controller] = [`delegate-${name}-${randomId().slice(-6)}`, new AbortController()];
      setMaxListeners(0, controller.signal);
      const end = () => controller.abort(new ReinsError('CANCELLED', `The delegate ${name} was closed.`));
      this.held.set(
        session,
        own.set(handle, {
          name,
          policy: READ_ONLY,
          assertCovers: paths && scopeCheck(name, paths),
          lapses: controller.signal,
          end,
        }),
      );
      this.onChange();
      return { data: { handle } };
    };
    return {
      summary: `open the read-only delegate ${name}${paths ? `, for ${paths.join(', ')}` : ''}`,
      parts: [{ action: 'tool/delegate/open', kind: 'read', fields: {} }],
      prepare: () => ({ run }),
    };
  };

  readonly close: Executor<'tool/delegate/close'> = ({ handle }, { session }) => {
    const own = this.held.get(session);
    const delegate = own?.get(handle);
    if (!delegate) throw new ReinsError('NOT_FOUND', 'This session has no delegate with that handle.');
    const run = () => {
      own?.delete(handle);
      delegate.end();
      this.onChange();
      return {};
    };
    return {
      summary: `close the delegate ${delegate.name}`,
      parts: [{ action: 'tool/delegate/close', kind: 'read', fields: {} }],
      prepare: () => ({ run }),
    };
  };
}

/** With `paths`, below the root, a delegate can read nothing else. What its scripts invoke is checked in its turn. */
function scopeCheck(name: string, paths: string[]): Place['assertCovers'] {
  const covered = (path?: string) =>
    path !== undefined && paths.some((folder) => folder === '.' || below(folder, path) !== undefined);
  return (action, parts) => {
    if (action === 'tool/script/run') return;
    if (action.startsWith('tool/file/') && parts.every(({ fields }) => covered(fields.path?.[0]))) return;
    throw new ReinsError('SCOPE_NOT_ALLOWED', `The scope of the delegate ${name} is ${paths.join(', ')}.`);
  };
}
