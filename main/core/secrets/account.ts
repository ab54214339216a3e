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

/** Known secrets: those that are masked everywhere, and the words that are masked only beside a name. */
export class Account {
  /** It grows with each change, so that what was masked before can be told from what is masked now. */
  version = 0;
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

  /** Where it is masked follows from how it looks. */
  add(secret: Secret): void {
    const { name, value } = secret;
    if (value.length < SHORTEST_VALUE || lookOf(value) === 'ordinary') this.addBesideName(secret);
    // Keys are many lines each, and encoded ones are recognised by their header.
    else this.addEverywhere(secret, name === PRIVATE_KEY ? [value] : undefined);
  }

  addEverywhere({ name, value }: Secret, forms?: string[]): void {
    this.values.add(value, name, forms);
    this.version++;
  }

  addBesideName({ name, value }: Secret): void {
    if (/[^\w.-]/.test(value) && value.length <= LONGEST_UNQUOTED) this.lengths.add(value.length);
    this.words.set(value, (this.words.get(value) ?? new Map<string, string>()).set(plainName(name), name));
    this.version++;
  }

  delete(value: string): void {
    this.values.delete(value);
    this.version++;
  }

  /** `labelled` is what `findLabelled` gives for the text. */
  find(text: string, labelled: Labelled[]): Span[] {
    const beside = this.words.size === 0 ? [] : labelled.flatMap((label) => this.wordAt(text, label) ?? []);
    return [...this.values.find(text), ...beside];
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
