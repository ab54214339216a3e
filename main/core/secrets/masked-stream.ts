import { KiB } from '../../../shared/limits';
import { DIFF_HEADER } from './find-secrets';
import type { Masker } from './redactor';
import { coverEnd, finishedLength } from './span';
import { KEY_HEADER } from './token-formats';

/** A line that grows past this is passed on in parts. */
const LONGEST_HELD = 256 * KiB;
/** Longer than any piece of a secret, with its label. */
const OVERLAP = 16 * KiB;

/** Masks text that arrives in chunks, wherever they happen to be cut. It holds back a line until it is whole. */
export class MaskedStream {
  private held = '';
  /** Lines that were passed on, and that tell what the next ones are: an open private key, or a file's diff. */
  private context = '';

  constructor(private readonly mask: Masker) {}

  /** Gives what can be passed on now. */
  write(chunk: string): string {
    const lineEnd = finishedLength(chunk);
    const before = this.held.length;
    this.held += chunk;
    if (lineEnd > 0) return this.release(before + lineEnd);
    if (this.held.length < LONGEST_HELD) return '';
    // It is masked before it is cut, and its end is kept, since that may be the start of a secret.
    const masked = this.release(this.held.length);
    this.held = masked.slice(-OVERLAP);
    return masked.slice(0, -OVERLAP);
  }

  /** Gives the rest. */
  end({ cutOff = false } = {}): string {
    const half = cutOff ? this.mask.halfSecretIn(this.held) : '';
    return coverEnd(this.release(this.held.length), half);
  }

  private release(length: number): string {
    const text = this.context + this.held.slice(0, length);
    const masked = this.mask(text);
    // Masking keeps line breaks, so the context has as many lines as before.
    const start = [...this.context.matchAll(/\n/g)].reduce((at) => masked.indexOf('\n', at) + 1, 0);
    this.held = this.held.slice(length);
    this.context = contextAfter(text);
    return masked.slice(start);
  }
}

function contextAfter(text: string): string {
  const diff = [...text.matchAll(DIFF_HEADER)].at(-1);
  const key = text.slice(Math.max(0, text.lastIndexOf('-----BEGIN ')));
  const header = key.includes('-----END ') ? undefined : KEY_HEADER.exec(key)?.[0];
  const inHunks =
    diff && !/\n@@.*\n(?:[-+ @\\].*\n)*[^-+ @\\]/.test(text.slice(diff.index, diff.index + OVERLAP));
  return (
    (inHunks ? `${diff[0]}\n${text.includes('\n@@', diff.index) ? '@@ @@\n' : ''}` : '') +
    (header ? `${header}\n` : '')
  );
}
