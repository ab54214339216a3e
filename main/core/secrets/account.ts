import { PRIVATE_KEY, type Secret } from './file-secrets';
import { KnownValues, SHORTEST_VALUE } from './known-values';
import type { Labelled } from './labels';
import { type Span, spanOf } from './span';
import { lookOf } from './value-looks';

const PASSWORD_NAME = /pass|pwd/i;
/** A shorter word beside another name than its own is more likely a variable. */
const SHORTEST_STRAY_WORD = 6;
const LONGEST_UNQUOTED = 128;

/** `DB_PASSWORD`, `--db-password` and `dbPassword` are one name. */
const plainName = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** A longer value is learned in parts, which overlap by more than a piece of `KnownValues`. */
const LONGEST_PART = 4096;
const PARTS_OVERLAP = 256;

type Change = [kind: 'everywhere' | 'verbatim' | 'beside' | 'delete', name: string, value: string];

/** The same secrets, each of which is quick to learn. */
export function* inParts(secrets: Iterable<Secret>): Generator<Secret> {
  for (const { name, value } of secrets) {
    for (let at = 0; at + LONGEST_PART < value.length; at += LONGEST_PART - PARTS_OVERLAP)
      yield { name, value: value.slice(at, at + LONGEST_PART) };
    yield { name, value: value.slice(-LONGEST_PART) };
  }
}

/** Known secrets: those that are masked everywhere, and the words that are masked only beside a name. */
export class Account {
  /** Each change so far, as a line of JSON. An account on another thread that replays them masks as this one does. */
  changes = '';
  private readonly values = new KnownValues();
  /** Word → each of its names, by the plain form of that name. */
  private readonly words = new Map<string, Map<string, string>>();
  /** Of the words that have spaces or punctuation in them. */
  private readonly lengths = new Set<number>();

  constructor(secrets: Secret[] = []) {
    for (const secret of secrets) this.add(secret);
  }

  get size(): number {
    return this.values.size + this.words.size;
  }

  /** It grows with each change, so that what was masked before can be told from what is masked now. */
  get version(): number {
    return this.changes.length;
  }

  /** Where it is masked follows from how it looks. */
  add(secret: Secret): void {
    const { name, value } = secret;
    if (value.length < SHORTEST_VALUE || lookOf(value) === 'ordinary') this.addBesideName(secret);
    // Keys are many lines each, and encoded ones are recognised by their header.
    else this.change([name === PRIVATE_KEY ? 'verbatim' : 'everywhere', name, value]);
  }

  addEverywhere({ name, value }: Secret): void {
    this.change(['everywhere', name, value]);
  }

  addBesideName({ name, value }: Secret): void {
    this.change(['beside', name, value]);
  }

  delete(value: string): void {
    this.change(['delete', '', value]);
  }

  replay(changes: string): void {
    for (const line of changes.split('\n')) if (line) this.change(JSON.parse(line) as Change);
  }

  /** `labelled` is what `findLabelled` gives for the text. */
  find(text: string, labelled: Labelled[]): Span[] {
    const beside = this.words.size === 0 ? [] : labelled.flatMap((label) => this.wordAt(text, label) ?? []);
    return [...this.values.find(text), ...beside];
  }

  begunAtEndOf(text: string): number {
    return this.values.begunAtEndOf(text);
  }

  private change(change: Change): void {
    if (this.apply(change)) this.changes += `${JSON.stringify(change)}\n`;
  }

  /** Gives whether anything was new. */
  private apply([kind, name, value]: Change): boolean {
    if (kind === 'beside') return this.addWord(name, value);
    const before = this.values.size;
    if (kind === 'delete') this.values.delete(value);
    else this.values.add(value, name, kind === 'verbatim' ? [value] : undefined);
    return this.values.size !== before;
  }

  private addWord(name: string, value: string): boolean {
    const names = this.words.get(value) ?? new Map<string, string>();
    if (names.has(plainName(name))) return false;
    if (/[^\w.-]/.test(value) && value.length <= LONGEST_UNQUOTED) this.lengths.add(value.length);
    this.words.set(value, names.set(plainName(name), name));
    return true;
  }

  private wordAt(text: string, { name, value, start }: Labelled): Span | undefined {
    // Without its quotes, as rules see a command, a value does not show where it ends.
    const endings = [...this.lengths].filter(
      (length) => length > value.length && !/\w/.test(text.charAt(start + length)),
    );
    const word =
      endings.map((length) => text.slice(start, start + length)).find((each) => this.words.has(each)) ??
      value;
    const names = this.words.get(word);
    if (!names) return undefined;
    const own = names.get(plainName(name));
    const [first = name] = names.values();
    const stray = word.length >= SHORTEST_STRAY_WORD && PASSWORD_NAME.test(name);
    return own !== undefined || stray ? spanOf(start, word, own ?? first) : undefined;
  }
}
