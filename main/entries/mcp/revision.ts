/** Whether a message is of revision 2026-07-28 or later, in which each one names its revision and nothing is initialized. */
export function isStateless(message: unknown): boolean {
  const meta = fieldOf(fieldOf(message, 'params'), '_meta');
  return fieldOf(meta, 'io.modelcontextprotocol/protocolVersion') !== undefined;
}

const fieldOf = (value: unknown, name: string): unknown =>
  value instanceof Object ? Reflect.get(value, name) : undefined;
