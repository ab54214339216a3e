import { StringDecoder } from 'node:string_decoder';
import type { Clock } from '../../../shared/clock';
import { KiB } from '../../../shared/limits';
import type { Masker } from '../../core/secrets/redactor';
import { coverEnd, finishedLength } from '../../core/secrets/span';

const KEPT = 256 * KiB;
/** A line that began this recently is likely to be finished soon. */
const YOUNG_MS = 250;
const WORD_END = /[\s"',]/;

/** The newest unread output of one stream. */
export class RollingOutput {
  private readonly decoder = new StringDecoder();
  private text = '';
  /** The unfinished line, as it was given. If it grows it is given anew, so that it is masked as one. */
  private given = '';
  private dropped = 0;
  private lineBeganAt = -Infinity;

  constructor(private readonly clock: Clock) {}

  write(chunk: Buffer): void {
    const text = this.decoder.write(chunk);
    if (!this.text || finishedLength(text) > 0) this.lineBeganAt = this.clock.elapsed();
    this.text += text;
    if (this.text.length > 2 * KEPT) this.trim();
  }

  take(writer: 'running' | 'cut off' | 'finished', mask: Masker): { text: string; dropped: number } {
    this.trim();
    const { text: all, dropped, given } = this;
    const lines = all.slice(0, finishedLength(all));
    const isYoung = writer === 'running' && this.clock.elapsed() - this.lineBeganAt <= YOUNG_MS;
    const ready = isYoung ? lines : all;
    const half = writer === 'finished' ? '' : mask.halfSecretIn(ready);
    const text = half ? coverEnd(mask(ready), half) : ready;
    this.text = all.slice(lines.length);
    this.given = text.slice(finishedLength(text));
    this.dropped = 0;
    return { text: text === given ? '' : text, dropped };
  }

  /** It cuts after a line, or else after a word, since the end of a secret could not be masked. */
  private trim(): void {
    const excess = this.text.length - KEPT;
    if (excess <= 0) return;
    const kept = this.text.slice(excess, -1);
    const cut = excess + (kept.indexOf('\n') + 1 || kept.search(WORD_END) + 1);
    this.text = this.text.slice(cut);
    this.dropped += cut;
  }
}
