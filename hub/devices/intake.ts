import { MiB } from '../../shared/limits';

const MOST_BYTES = 64 * MiB;

/** The bytes of all devices' messages that this process has read and not yet dealt with. While it is full, it reads no more. */
export class Intake {
  isFull = false;
  bytes = 0;

  constructor(private readonly onChange: () => void) {}

  add(bytes: number): void {
    this.bytes += bytes;
    // It opens again only at half, since each change visits every socket.
    const isFull = this.bytes > (this.isFull ? MOST_BYTES / 2 : MOST_BYTES);
    if (isFull === this.isFull) return;
    this.isFull = isFull;
    this.onChange();
  }
}
