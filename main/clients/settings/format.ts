export type Path = (string | number)[];

/** Edits a file's text, and leaves every other byte as it was. `file` is what an error calls it. */
export interface Format {
  parse(text: string, file: string): unknown;
  /** Creates what is missing on the way. An index past a list's end appends. */
  set(text: string, path: Path, value: unknown, file: string): string;
  remove(text: string, path: Path, file: string): string;
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (parent, key) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
        ? Reflect.get(parent, key)
        : undefined,
    value,
  );
}

export function listAt(value: unknown, path: Path): unknown[] {
  const list = valueAt(value, path);
  return Array.isArray(list) ? list : [];
}

export const entriesOf = (value: unknown): [string, unknown][] =>
  typeof value === 'object' && value !== null ? Object.entries(value) : [];

export const lineEndOf = (text: string) => /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
