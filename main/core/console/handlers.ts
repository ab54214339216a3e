import type { CONTRACT, MethodName, Output, ParsedInput } from '../../../shared/console/contract';
import type { Person } from '../../../shared/trace';

type Handler<M extends MethodName> = (
  input: ParsedInput<M>,
  by: Person,
) => Output<M> extends null ? void | Promise<void> : Output<M> | Promise<Output<M>>;

/** The handlers for one part of the contract. */
export type Handlers<Methods = typeof CONTRACT> = { [M in keyof Methods & MethodName]: Handler<M> };
