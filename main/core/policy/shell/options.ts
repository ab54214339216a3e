import type { Argument } from './globs';

/** `optional` values are only ever attached (`--color=never`, `-U3`). A `file` value is read. */
type Takes = 'nothing' | 'value' | 'optional' | 'separate' | 'file';
export type Flags = ReadonlyMap<string, Takes>;

const SUFFIXES: Partial<Record<string, Takes>> = {
  '=': 'value',
  '?': 'optional',
  '+': 'separate',
  '<': 'file',
};

/**
 * Reads a table such as `-abc -n= --color? --file< -#`: `=` takes a value, `?` may have one attached, `+` takes
 * one that may not be attached, `<` takes a file to read, and `-#` admits a bare number. `-abc` is three flags.
 */
export function flags(table: string): Flags {
  return new Map(
    (table.match(/\S+/g) ?? []).flatMap((entry) => {
      const takes = SUFFIXES[entry.slice(-1)];
      const name = takes ? entry.slice(0, -1) : entry;
      const names = name.startsWith('--') ? [name] : Array.from(name.slice(1), (letter) => `-${letter}`);
      return names.map((each) => [each, takes ?? 'nothing'] as const);
    }),
  );
}

export class Options {
  readonly given: { flag: string; value?: string }[] = [];
  readonly operands: Argument[] = [];
  /** The values of flags that read a file. */
  readonly files: string[] = [];
  /** Flags and values after an operand, which BSD tools take for more operands. */
  readonly late: string[] = [];
  /** How many operands came before `--`, if there was one. */
  separator?: number;
  /** The first argument that the table does not account for. Abbreviated flags never are. */
  unknown?: string;

  constructor(args: Argument[], table: Flags) {
    const ahead = args.toReversed();
    for (let arg = ahead.pop(); arg; arg = ahead.pop()) {
      const { text } = arg;
      if (this.separator !== undefined || text === '-' || !text.startsWith('-')) {
        this.operands.push(arg);
        continue;
      }
      if (arg.matched) this.unknown ??= text;
      if (this.operands.length > 0) this.late.push(text);
      if (text === '--') this.separator = this.operands.length;
      else if (text.startsWith('--')) this.long(text, table, ahead);
      else if (!(table.has('-#') && /^-\d+$/.test(text))) this.short(text, table, ahead);
    }
  }

  has(...names: string[]): boolean {
    return this.given.some(({ flag }) => names.includes(flag));
  }

  values(...names: string[]): string[] {
    return this.given.flatMap(({ flag, value }) => (names.includes(flag) ? (value ?? []) : []));
  }

  private long(text: string, table: Flags, ahead: Argument[]): void {
    const equals = text.indexOf('=');
    const flag = equals < 0 ? text : text.slice(0, equals);
    const takes = table.get(flag);
    if (!takes || (takes === 'nothing' && equals >= 0)) this.unknown ??= flag;
    else this.take(flag, takes, equals < 0 ? undefined : text.slice(equals + 1), ahead);
  }

  private short(text: string, table: Flags, ahead: Argument[]): void {
    for (let at = 1; at < text.length; at++) {
      const flag = `-${text.charAt(at)}`;
      const takes = flag === '-#' ? undefined : table.get(flag);
      if (takes === 'nothing') this.given.push({ flag });
      else if (takes) return this.take(flag, takes, text.slice(at + 1) || undefined, ahead);
      else this.unknown ??= flag;
    }
  }

  private take(flag: string, takes: Takes, attached: string | undefined, ahead: Argument[]): void {
    let value = attached;
    if (value !== undefined && takes === 'separate') this.unknown ??= flag + value;
    if (value === undefined && takes !== 'nothing' && takes !== 'optional') {
      const next = ahead.pop();
      if (!next || next.matched) this.unknown ??= flag;
      value = next?.text;
      if (value !== undefined && this.operands.length > 0) this.late.push(value);
    }
    if (takes === 'file' && value !== undefined) this.files.push(value);
    this.given.push({ flag, value });
  }
}
