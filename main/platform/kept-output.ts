import { formatBytes, LIMITS } from '../../shared/limits';

const HALF = LIMITS.outputBytes / 2;

export class KeptStreams {
  readonly stdout = new KeptOutput();
  readonly stderr = new KeptOutput();

  /** While the program runs, a last line may be unfinished, and so may hold half of a secret. */
  linesSoFar(): { stdout: string; stderr: string } {
    return { stdout: wholeLines(this.stdout.text()), stderr: wholeLines(this.stderr.text()) };
  }
}

/** What a program has written to one stream. Past the limit, its start and its end are kept. */
class KeptOutput {
  /** How many bytes were written in all. */
  size = 0;
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private tailSize = 0;

  write(chunk: Buffer): void {
    const room = Math.max(HALF - this.size, 0);
    this.size += chunk.length;
    if (room > 0) this.head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    this.tail.push(chunk.subarray(room));
    this.tailSize += chunk.length - room;
    while (this.tailSize - (this.tail[0]?.length ?? 0) >= HALF)
      this.tailSize -= this.tail.shift()?.length ?? 0;
  }

  get isWhole(): boolean {
    return this.size <= LIMITS.outputBytes;
  }

  text(): string {
    if (this.isWhole) return Buffer.concat([...this.head, ...this.tail]).toString();
    // The lines at the cuts go too. Part of a secret could not be recognised, and so not masked.
    const head = wholeLines(Buffer.concat(this.head).toString());
    const tail = Buffer.concat(this.tail)
      .subarray(-HALF)
      .toString()
      .replace(/^[^\n]*\n?/, '');
    return `${head}[Reins dropped the middle of ${formatBytes(this.size)} of output here.]\n${tail}`;
  }
}

const wholeLines = (text: string) => text.slice(0, text.lastIndexOf('\n') + 1);
