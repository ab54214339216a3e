import * as fs from 'node:fs';
import { systemCode } from '../../shared/errors';
import { inFolder, inParent } from './anchored';
import type { LocatedFolder } from './folder-identity';
import type { OpenFolder } from './open-folder';
import { discard, draftOf, type Snapshot, writeDraft } from './snapshots';

// These put things back inside a folder, making the folders above them where those are missing. None follows a link.

/** The file is whole or as it was. It is not synced, since whoever restores it still has the content. */
export function putFile(
  root: LocatedFolder,
  path: string,
  chunks: Iterable<Buffer>,
  attributes: Omit<Snapshot, 'bytes'>,
  traceId: string,
): void {
  replace(root, path, traceId, (folder, draft) =>
    writeDraft(folder, draft, chunks, attributes, { sync: false }),
  );
}

export function putLink(root: LocatedFolder, path: string, target: string, traceId: string): void {
  replace(root, path, traceId, (folder, draft) => folder.link(draft, target));
}

/** Makes it if it is not there, and gives it this mode. */
export function putFolder(root: LocatedFolder, path: string, mode: number): void {
  const put = (folder: OpenFolder, name: string) => {
    try {
      fs.mkdirSync(folder.at(name), 0o700);
    } catch (error) {
      if (systemCode(error) !== 'EEXIST') throw error;
    }
  };
  inParent(root, path, put, { create: true });
  inFolder(root, path, (folder) => folder.setMode(mode));
}

/** The caller has seen that nothing is at `to`. */
export function moveEntry(root: LocatedFolder, from: string, to: string): void {
  inParent(root, from, (source, oldName) =>
    inParent(root, to, (folder, name) => fs.renameSync(source.at(oldName), folder.at(name)), {
      create: true,
    }),
  );
}

/** A folder goes only if it is empty. */
export function removeEntry(root: LocatedFolder, path: string): void {
  inParent(root, path, (folder, name) => {
    if (fs.lstatSync(folder.at(name)).isDirectory()) fs.rmdirSync(folder.at(name));
    else fs.unlinkSync(folder.at(name));
  });
}

function replace(
  root: LocatedFolder,
  path: string,
  traceId: string,
  make: (folder: OpenFolder, draft: string) => void,
): void {
  const draft = draftOf(traceId);
  const put = (folder: OpenFolder, name: string) => {
    try {
      make(folder, draft);
      folder.replace(draft, name);
    } catch (error) {
      discard(folder.at(draft));
      throw error;
    }
  };
  inParent(root, path, put, { create: true });
}
