import { z } from 'zod';

export interface Method<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Carries the result's type. It is never set. */
  output?: Output;
}

/** Declares a console method: `takes({ id }).gives<Trace>()`. Input is checked; output is ours. */
export function takes<Shape extends z.ZodRawShape>(shape: Shape) {
  const input = z.strictObject(shape);
  return { gives: <Output = null>(): Method<typeof input, Output> => ({ input }) };
}

export const id = z.string().min(1).max(200);
export const folder = z.string().trim().min(1).max(4096);
