import type { EntryRemoval } from '../../../shared/console/servers';
import { ReinsError } from '../../../shared/errors';
import { sha256 } from '../../base/digest';
import { Backup } from '../../clients/settings/backups';
import { formatOf, readConfig as readText } from '../../clients/settings/config-file';
import { patchOf } from '../../clients/settings/preview';
import { followLinks } from '../../platform/paths';
import { replaceFile } from '../../platform/replace-file';
import { fileOf, readConfig } from './client-configs';

/** The edit that takes one server out of a client's config, and leaves every other byte. */
export function planRemoval(written: string, name: string, env: NodeJS.ProcessEnv) {
  const file = followLinks(fileOf(written, env));
  const [before, found] = [
    readText(file),
    readConfig({ file: written }, env).find((other) => other.name === name),
  ];
  if (before === undefined || !found)
    throw new ReinsError('NOT_FOUND', `${file} no longer has the server ${name}.`);
  const after = formatOf(file).remove(before, found.path, file);
  const patch = patchOf({ file, before, after }, env);
  // Clients rewrite their files as they run, which moves these lines without changing them.
  const preview: EntryRemoval = {
    diff: { kind: 'diff', path: file, change: 'modified', patch },
    digest: sha256(patch.replace(/^@@.*/gm, '')),
  };
  return {
    preview,
    /** A copy is kept, since the entry may hold the only lasting copy of a secret. */
    apply(dataFolder: string): void {
      new Backup(dataFolder, file, `server ${name}`).save(before, { written: sha256(after) });
      replaceFile(file, after);
    },
  };
}
