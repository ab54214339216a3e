import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { MiB } from '../../../shared/limits';

export const draftOf = (file: string) => `${file}.partial`;

/** Streams text to an owner-only file that appears whole or not at all. */
export function writeOut<T>(file: string, produce: (write: (text: string) => void) => T): T {
  const descriptor = openSync(draftOf(file), 'w', 0o600);
  let held = '';
  const flush = () => {
    writeFileSync(descriptor, held);
    held = '';
  };
  try {
    const result = produce((text) => (held += text).length > MiB && flush());
    flush();
    fsyncSync(descriptor);
    renameSync(draftOf(file), file);
    return result;
  } finally {
    closeSync(descriptor);
    rmSync(draftOf(file), { force: true });
  }
}
