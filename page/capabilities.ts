import type { CallPreview, Offer } from '../shared/surface/protocol.js';
import { covers } from '../shared/surface/scope.js';
import { Refusal } from './errors.js';
import type { Input, Schema } from './schema.js';
import type { Declaration, PageRecord } from './types.js';

export interface Capability extends Declaration<Schema> {
  id: string;
  /** It acts on a record, and its scope is `id@`. */
  onRecord?: boolean;
  /** Says what a call would do. Such a capability runs only while that still holds. */
  preview?(input: unknown): CallPreview;
  /** The input has been checked against the schema, and the record is there if `onRecord` is. */
  run(input: unknown, record?: PageRecord): unknown;
}

/** Gives `run` the type that its schema promises. */
export const capability = <const S extends Schema>(
  id: string,
  action: Declaration<S> & { run(input: Input<S>): unknown; preview?(input: Input<S>): CallPreview },
): Capability => ({ ...action, id });

/** What the page has declared, and how much of it a scope reaches. */
export class Capabilities {
  private readonly declared = new Map<string, Capability>();

  /** Adds all or none, and returns what withdraws them. */
  add(...added: Capability[]): () => void {
    for (const { id } of added) {
      if (!/^[\w.-]{1,128}$/.test(id))
        throw new Error(`"${id}" is not a capability id. Use up to 128 letters, digits, "_", "-" or ".".`);
      if (this.has(id)) throw new Error(`The capability "${id}" is already declared.`);
    }
    for (const one of added) this.declared.set(one.id, one);
    return () => {
      for (const one of added) if (this.declared.get(one.id) === one) this.declared.delete(one.id);
    };
  }

  has(id: string): boolean {
    return this.declared.has(id);
  }

  offers(): Offer[] {
    return [...this.declared.values()].map(({ id, onRecord, description, effect }) => ({
      id: onRecord ? `${id}@` : id,
      description,
      effect,
    }));
  }

  within(scope: string[]): Capability[] {
    return [...this.declared.values()].filter(
      ({ id, onRecord }) =>
        covers(scope, id) || (onRecord && scope.some((entry) => entry.startsWith(`${id}@`))),
    );
  }

  /** A record action answers both to `delete` with `input.record` and to `delete@t1`. */
  resolve(name: string, given: Record<string, unknown>, scope: string[]) {
    const [, id, named] = /^([^@]*)(?:@(.+)?)?$/s.exec(name) ?? [];
    const hidden = new Refusal('CAPABILITY_NOT_EXPOSED', 'This page does not expose that to this agent.');
    const found = this.within(scope).find((one) => one.id === id);
    if (!found || (!found.onRecord && name !== id)) throw hidden;
    if (!found.onRecord) return { capability: found, input: given };

    const { record = named, ...input } = given;
    if (typeof record !== 'string' || record !== (named ?? record))
      throw new Refusal('INVALID_REQUEST', `${found.id} needs the id of one record in input.record.`);
    if (!covers(scope, `${found.id}@${record}`)) throw hidden;
    return { capability: found, input, recordId: record };
  }
}
