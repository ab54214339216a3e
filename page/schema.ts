/** The JSON Schema keywords that the client checks. Agents see any others, but they are not enforced. */
export interface Schema {
  type?: string | readonly string[];
  enum?: readonly unknown[];
  const?: unknown;
  anyOf?: readonly Schema[];
  properties?: Readonly<Record<string, Schema>>;
  required?: readonly string[];
  additionalProperties?: boolean | Schema;
  items?: Schema;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  [keyword: string]: unknown;
}

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}
type RequiredKeys<S> = S extends { required: readonly (infer Key)[] } ? Key : never;

/** The type of a value that fits the schema. */
export type Input<S> = S extends { enum: readonly (infer Value)[] }
  ? Value
  : S extends { type: infer Name extends keyof Scalars }
    ? Scalars[Name]
    : S extends { type: 'array'; items: infer Item }
      ? Input<Item>[]
      : S extends { type: 'object'; properties: infer P }
        ? { [K in keyof P & RequiredKeys<S>]: Input<P[K]> } & { [K in keyof P]?: Input<P[K]> }
        : unknown;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function isType(value: unknown, type: string): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

function outside(size: number, least: number | undefined, most: number | undefined, what: string) {
  if (least !== undefined && size < least) return `${what} must be at least ${least}`;
  if (most !== undefined && size > most) return `${what} must be at most ${most}`;
}

/** The first way in which a value does not fit, as a phrase for the agent. */
export function misfit(value: unknown, schema: Schema, path = 'input'): string | undefined {
  const types = [schema.type ?? []].flat();
  if (types.length > 0 && !types.some((type) => isType(value, type)))
    return `${path} must be of type ${types.join(' or ')}`;
  const choices = 'const' in schema ? [schema.const] : schema.enum;
  if (choices && !choices.some((choice) => JSON.stringify(choice) === JSON.stringify(value)))
    return `${path} must be one of ${JSON.stringify(choices)}`;
  if (schema.anyOf?.every((option) => misfit(value, option))) return `${path} fits none of its forms`;

  if (typeof value === 'number') return outside(value, schema.minimum, schema.maximum, path);
  if (typeof value === 'string') {
    const length = outside([...value].length, schema.minLength, schema.maxLength, `the length of ${path}`);
    if (length) return length;
    if (schema.pattern && !new RegExp(schema.pattern, 'u').test(value))
      return `${path} must match ${schema.pattern}`;
  }
  if (Array.isArray(value)) {
    return (
      outside(value.length, schema.minItems, schema.maxItems, `the length of ${path}`) ??
      value.map((item, at) => misfit(item, schema.items ?? {}, `${path}[${at}]`)).find(Boolean)
    );
  }
  if (isObject(value)) {
    const { properties = {}, required = [], additionalProperties = true } = schema;
    const missing = required.find((key) => !Object.hasOwn(value, key));
    if (missing !== undefined) return `${path}.${missing} is required`;
    for (const [key, item] of Object.entries(value)) {
      const rule = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
      if (rule === false) return `${path}.${key} is not expected`;
      const found = isObject(rule) && misfit(item, rule, `${path}.${key}`);
      if (found) return found;
    }
  }
}
