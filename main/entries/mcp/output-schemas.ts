import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';

type Schema = NonNullable<Tool['outputSchema']>;

/** What Reins answers in a server's place: pending, denied or failed. */
const OWN_RESULT = {
  description: 'Reins answered instead of the tool. Follow the message.',
  type: 'object',
  properties: { status: { type: 'string' }, trace_id: { type: 'string' }, message: { type: 'string' } },
  required: ['status', 'trace_id'],
};

/** By the pinned schema, which lives as long as its server's record. */
const listed = new WeakMap<Schema, Schema | undefined>();
let validator: AjvJsonSchemaValidator | undefined;

/** Undefined for one that does not compile: the SDK's client would then list no tools at all, not even Reins' own. */
export function listedSchema(schema: Schema): Schema | undefined {
  if (!listed.has(schema)) listed.set(schema, ifItCompiles(orOwnResult(schema)));
  return listed.get(schema);
}

function ifItCompiles(schema: Schema): Schema | undefined {
  try {
    (validator ??= new AjvJsonSchemaValidator()).getValidator(schema);
    return schema;
  } catch {
    return undefined;
  }
}

/** A client checks every structured result against this, and a pending or denied call has Reins' own. */
function orOwnResult({ $schema, ...schema }: Schema): Schema {
  return { ...($schema !== undefined && { $schema }), type: 'object', anyOf: [moved(schema), OWN_RESULT] };
}

/** References from the root follow the schema to its new place. Under an `$id` they already do. */
function moved(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(moved);
  if (typeof value !== 'object' || value === null || '$id' in value) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]: [string, unknown]) => [
      key,
      key === '$ref' && typeof item === 'string' ? item.replace(/^#(?=\/|$)/, '#/anyOf/0') : moved(item),
    ]),
  );
}
