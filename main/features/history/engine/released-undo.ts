import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { FileChange } from '../../../../shared/trace';
import type { Workspace } from '../../../core/sessions/workspaces';
import { readSnapshot, type Snapshot, stateOf } from '../../../platform/snapshots';
import { WHY_UNHELD } from './bounds';
import { chunksOf } from './chunks';
import { type Contents, unseal } from './contents';
import type { Entry } from './entry';
import type { Journal } from './journal';

// Version 0.1.0 kept one encrypted file for each trace: a line of JSON, and then what the files held before.
// Of what they held afterwards it kept only a digest.

interface Header {
  workspace: Workspace;
  by: 'tool' | 'command';
  entries: (FileChange & { before?: Omit<Snapshot, 'bytes'> & { bytes: number }; after: string })[];
}

/** Takes those files into the journal. The newest comes first, since it holds what an earlier one left. */
export function importReleasedUndo(
  folder: string,
  key: Uint8Array,
  journal: Journal,
  contents: Contents,
): void {
  const byState = new Map<string, Entry>();
  const keep = (snapshot: Snapshot) => {
    const { bytes, ...rest } = snapshot;
    const entry: Entry = { kind: 'file', ...rest, ...contents.put(chunksOf(bytes)) };
    byState.set(stateOf(snapshot), entry);
    return entry;
  };
  const unheld = (stamp: string): Entry => ({ kind: 'unheld', folder: false, why: WHY_UNHELD.older, stamp });
  const files = readdirSync(folder).map((trace) => ({
    trace,
    at: Math.round(statSync(join(folder, trace)).mtimeMs),
  }));

  for (const { trace, at } of files.sort((a, b) => b.at - a.at)) {
    const plain = orNothing(() => unseal(key, trace, readFileSync(join(folder, trace))));
    if (!plain || journal.find(trace)) continue;
    let read = plain.indexOf('\n') + 1;
    const { workspace, by, entries } = JSON.parse(plain.toString('utf8', 0, read)) as Header;
    const action = { trace, workspace, kind: by, paths: [] };
    journal.save(action, 'open', at);
    for (const { path, change, before, after } of entries) {
      const now = byState.has(after) ? undefined : orNothing(() => readSnapshot(workspace, path));
      if (now) keep(now);
      const earlier = before && keep({ ...before, bytes: plain.subarray(read, (read += before.bytes)) });
      journal.add(
        workspace.root,
        trace,
        {
          path,
          before: change === 'created' ? undefined : (earlier ?? unheld('')),
          after: change === 'deleted' ? undefined : (byState.get(after) ?? unheld(after)),
        },
        at,
      );
    }
    journal.save(action, 'kept', at);
  }
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
