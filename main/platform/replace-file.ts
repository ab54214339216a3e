import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { randomId } from '../base/digest';
import { isSuperuser } from './account';

/** Writes a whole file, which keeps its owner and mode. A new one is owner-only. `file` has no links in it. */
export function replaceFile(file: string, text: string): void {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // A rename would part it from its other names.
  if (stats && stats.nlink > 1) return fs.writeFileSync(file, text, { flush: true });

  fs.mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${randomId()}.tmp`;
  try {
    fs.writeFileSync(draft, text, { flag: 'wx', mode: 0o600, flush: true });
    if (stats && isSuperuser()) fs.chownSync(draft, stats.uid, stats.gid);
    if (stats) fs.chmodSync(draft, stats.mode);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
