import * as fs from 'node:fs';
import type { OpenFolder } from '../open-folder';

const { O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = fs.constants;
/** macOS: refuse a link anywhere in the path. Node has no name for it. */
const O_NOFOLLOW_ANY = 0x20000000;
const onLinux = process.platform === 'linux';

/**
 * On Linux, names are looked up through the folder's descriptor, so swapping a parent for a link redirects nothing.
 * macOS offers that for opening only; renaming and deleting there go by path.
 */
export class PosixFolder implements OpenFolder {
  constructor(
    private readonly path: string,
    private readonly descriptor = fs.openSync(path, O_RDONLY | O_DIRECTORY),
  ) {}

  stats(): fs.BigIntStats {
    return fs.fstatSync(this.descriptor, { bigint: true });
  }

  at(name: string): string {
    return `${onLinux ? `/proc/self/fd/${this.descriptor}` : this.path}/${name}`;
  }

  open(name: string, flags: number, mode?: number): number {
    return fs.openSync(this.at(name), flags | O_NONBLOCK | (onLinux ? O_NOFOLLOW : O_NOFOLLOW_ANY), mode);
  }

  child(name: string): OpenFolder {
    return new PosixFolder(`${this.path}/${name}`, this.open(name, O_RDONLY | O_DIRECTORY));
  }

  replace(draft: string, name: string): void {
    fs.renameSync(this.at(draft), this.at(name));
  }

  link(name: string, target: string): void {
    fs.symlinkSync(target, this.at(name));
  }

  setMode(mode: number): void {
    fs.fchmodSync(this.descriptor, mode);
  }

  sync(): void {
    fs.fsyncSync(this.descriptor);
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }
}
