import { z } from 'zod';
import type { TeamRole } from '../team/roster';

/** The `owner` is the person at a device. The other roles are those of a hub. */
export type Role = 'owner' | TeamRole;

export class Method<Input extends z.ZodType, Output, Topic extends string = never> {
  /** Carries the result's type. It is never set. */
  declare readonly output?: Output;

  constructor(
    readonly input: Input,
    readonly topics: readonly Topic[] = [],
    readonly roles: readonly Role[] = ['owner'],
  ) {}

  /** Its result is worth fetching again when one of these topics is announced. */
  refreshedBy<T extends string>(...topics: T[]): Method<Input, Output, T> {
    return new Method(this.input, topics, this.roles);
  }

  /** A hub answers it too, for these roles. */
  openTo(...roles: TeamRole[]): Method<Input, Output, Topic> {
    return new Method(this.input, this.topics, [...this.roles, ...roles]);
  }

  /** Only a hub answers it. */
  onlyFor(...roles: TeamRole[]): Method<Input, Output, Topic> {
    return new Method(this.input, this.topics, roles);
  }
}

/** Declares a console method: `takes({ id }).gives<Trace>()`. Input is checked; output is ours. */
export function takes<Shape extends z.ZodRawShape>(shape: Shape) {
  const input = z.strictObject(shape);
  return { gives: <Output = null>() => new Method<typeof input, Output>(input) };
}

export const id = z.string().min(1).max(200);
export const folder = z.string().trim().min(1).max(4096);
