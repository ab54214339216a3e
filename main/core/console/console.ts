import { CONTRACT, type MethodName, type Output, type Reply } from '../../../shared/console/contract';
import type { Role } from '../../../shared/console/method';
import { ReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import type { Person } from '../../../shared/trace';
import type { Log } from '../../base/log';
import type { Changes } from './changes';
import type { Handlers } from './handlers';

/** Who makes a console call, and in which role. The transport that carries the call vouches for both. */
export interface Principal<Who = Person> {
  person: Who;
  role: Role;
}

/** All that a person can do. IPC, the browser transport and a hub's server are its only callers, and no agent reaches any. */
export class Console<Who = Person> {
  constructor(
    private readonly handlers: Partial<Handlers<typeof CONTRACT, Who>>,
    private readonly changes: Changes,
    private readonly log: Log,
  ) {}

  subscribe(listener: Parameters<Changes['subscribe']>[0]): () => void {
    return this.changes.subscribe(listener);
  }

  async call<M extends MethodName>(
    { person, role }: Principal<Who>,
    method: M,
    input: unknown,
  ): Promise<Reply<Output<M>>> {
    try {
      const { input: schema, roles } = CONTRACT[method];
      if (!roles.includes(role))
        throw new ReinsError('UNAUTHORIZED', `That is not open to the role ${role}.`);
      // `Handlers` pairs each handler with its schema and its result; indexing by a union loses that pairing.
      const handler = this.handlers[method] as (input: unknown, by: Who) => unknown;
      return { ok: true, value: ((await handler(validate(schema, input), person)) ?? null) as Output<M> };
    } catch (error) {
      const { code, message } = this.log.explain(error, `the console's ${method}`);
      return { ok: false, code, message };
    }
  }
}
