import type { CONTRACT, MethodName, Output, ParsedInput } from '../../../shared/console/contract';
import type { Person } from '../../../shared/trace';

type Handler<M extends MethodName, Who> = (
  input: ParsedInput<M>,
  by: Who,
) => Output<M> extends null ? void | Promise<void> : Output<M> | Promise<Output<M>>;

/** The handlers for one part of the contract. */
export type Handlers<Methods = typeof CONTRACT, Who = Person> = {
  [M in keyof Methods & MethodName]: Handler<M, Who>;
};
