import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** A client starts a hook through a shell or two. */
const MOST_ANCESTORS = 6;

type ParentOf = (id: number) => number | undefined;

/** A process and those above it, nearest first. Windows has no cheap way to ask, so there it is the process alone. */
export async function ancestryOf(id: number): Promise<number[]> {
  const parentOf = process.platform === 'linux' ? parentInProc : await parentsFromPs();
  const line: number[] = [];
  for (let at: number | undefined = id; at && at > 1 && line.length < MOST_ANCESTORS; at = parentOf(at))
    line.push(at);
  return line;
}

function parentInProc(id: number): number | undefined {
  try {
    return Number(/^PPid:\s*(\d+)$/m.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]);
  } catch {
    // The process has ended.
    return undefined;
  }
}

async function parentsFromPs(): Promise<ParentOf> {
  if (process.platform === 'win32') return () => undefined;
  const { stdout } = await promisify(execFile)('/bin/ps', ['-axo', 'pid=,ppid=']);
  const parents = new Map(
    [...stdout.matchAll(/(\d+) +(\d+)/g)].map(([, id, parent]) => [Number(id), Number(parent)]),
  );
  return (id) => parents.get(id);
}
