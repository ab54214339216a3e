import { StringDecoder } from 'node:string_decoder';
import type { Clock } from '../../../shared/clock';
import { KiB } from '../../../shared/limits';
import type { Masker } from '../../core/secrets/redactor';
import { finishedLength } from '../../core/secrets/span';

const KEPT = 256 * KiB;
/** A line that grew this recently is likely to be finished soon. */
const QUIET_MS = 250;
const WORD_END = /[\s"',]/;

/** The newest unread output of one stream. */
export class RollingOutput {
  private readonly decoder = new StringDecoder();
  private text = '';
  /** `text` is an unfinished line that has been given. If it grows it is given anew, so that it is masked as one. */
  private given = false;
  private dropped = 0;
  private wroteAt = 0;

  constructor(private readonly clock: Clock) {}

  write(chunk: Buffer): void {
    this.text += this.decoder.write(chunk);
    this.given = false;
    this.wroteAt = this.clock.elapsed();
    if (this.text.length > 2 * KEPT) this.trim();
  }

  take(writer: 'running' | 'cut off' | 'finished', mask: Masker): { text: string; dropped: number } {
    if (this.given) return { text: '', dropped: 0 };
    this.trim();
    const { text: all, dropped } = this;
    const lines = all.slice(0, finishedLength(all));
    const isGrowing = writer === 'running' && this.clock.elapsed() - this.wroteAt <= QUIET_MS;
    const text = writer === 'finished' ? all : isGrowing ? lines : mask.lessHalfSecret(all);
    this.text = all.slice(lines.length);
    this.given = text.length === all.length;
    this.dropped = 0;
    return { text, dropped };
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
