import { StringDecoder } from 'node:string_decoder';
import type { Clock } from '../../../shared/clock';
import { KiB } from '../../../shared/limits';

const KEPT = 256 * KiB;
/** A word that arrived this recently may be half of a secret, which could not be masked. */
const QUIET_MS = 250;

/** The newest unread output of one stream. */
export class RollingOutput {
  private readonly decoder = new StringDecoder();
  private text = '';
  private dropped = 0;
  private wroteAt = 0;

  constructor(private readonly clock: Clock) {}

  write(chunk: Buffer): void {
    this.text += this.decoder.write(chunk);
    this.wroteAt = this.clock.elapsed();
    if (this.text.length > 2 * KEPT) this.trim();
  }

  take(ended: boolean): { text: string; dropped: number } {
    this.trim();
    const whole = ended || this.clock.elapsed() - this.wroteAt > QUIET_MS;
    const end = whole ? this.text.length : this.text.lastIndexOf('\n') + 1;
    const taken = { text: this.text.slice(0, end), dropped: this.dropped };
    this.text = this.text.slice(end);
    this.dropped = 0;
    return taken;
  }

  private trim(): void {
    const excess = this.text.length - KEPT;
    if (excess <= 0) return;
    const line = this.text.indexOf('\n', excess) + 1;
    const cut = line > 0 && line < this.text.length ? line : excess;
    this.text = this.text.slice(cut);
    this.dropped += cut;
  }
}
