import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sha256 } from '../../base/digest';
import { replaceFile } from '../../platform/replace-file';
import { prepareDataFolder } from '../../storage/claim';
import { readConfig } from './config-file';

interface Receipt {
  /** The digest of the file as Reins left it. */
  written: string;
  /** The outermost folder that Reins made for it. */
  createdFolder?: string;
}

/** A client's file as it was without Reins. It may hold secrets, so it stays in the data folder. */
export class Backup {
  readonly copy: string;
  private readonly receipt: string;
  private readonly folder: string;

  /** One file can hold the entries of several projects, so `root` is part of the name. */
  constructor(
    private readonly dataFolder: string,
    file: string,
    root = '',
  ) {
    const name = sha256(`${file}\0${root}`).slice(0, 16);
    this.folder = join(dataFolder, 'client-backups');
    this.copy = join(this.folder, `${name}-${basename(file)}`);
    this.receipt = join(this.folder, `${name}.receipt`);
  }

  /** `original` is undefined for a file that Reins created. */
  read(): (Receipt & { original?: string }) | undefined {
    if (!existsSync(this.receipt)) return undefined;
    return {
      ...(JSON.parse(readFileSync(this.receipt, 'utf8')) as Receipt),
      original: readConfig(this.copy),
    };
  }

  save(original: string | undefined, receipt: Receipt): void {
    prepareDataFolder(this.dataFolder);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    // The data folder may itself be in a repository.
    writeFileSync(join(this.folder, '.gitignore'), '*\n');
    if (original === undefined) rmSync(this.copy, { force: true });
    else replaceFile(this.copy, original);
    replaceFile(this.receipt, JSON.stringify(receipt));
  }

  discard(): void {
    for (const file of [this.receipt, this.copy]) rmSync(file, { force: true });
  }
}
