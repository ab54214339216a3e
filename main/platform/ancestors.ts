import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { processOnWindows } from './windows/processes';

/** A client starts a hook through a shell or two. */
const MOST_ANCESTORS = 6;

/** Programs that start another and wait for it. None of them is an agent's client. */
const WRAPPER = /^(\S*\/)?(((ba|da|z|pw)?sh|cmd|powershell)\s|(npm|pnpm|yarn) (exec|dlx|run)\s)/;

interface Listed {
  id: number;
  parent: number;
  command: string;
}

type Lookup = (id: number) => Listed | undefined;

/** A process and those above it, nearest first. */
export async function ancestryOf(id: number): Promise<number[]> {
  const line = await lineFrom(id);
  return line.length > 0 ? line.map((listed) => listed.id) : [id];
}

/** The process itself or, if it only wraps its child as `npx` does, the first one above it that does more. */
export async function pastWrappers(id: number): Promise<number> {
  return (await lineFrom(id)).find(({ command }) => !WRAPPER.test(command))?.id ?? id;
}

async function lineFrom(id: number): Promise<Listed[]> {
  const lookUp =
    process.platform === 'linux' ? inProc : process.platform === 'win32' ? inWindows : await fromPs();
  const line: Listed[] = [];
  for (let at = lookUp(id); at && at.id > 1 && line.length < MOST_ANCESTORS; at = lookUp(at.parent))
    line.push(at);
  return line;
}

function inProc(id: number): Listed | undefined {
  try {
    const parent = Number(/^PPid:\s*(\d+)$/m.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]);
    return { id, parent, command: readFileSync(`/proc/${id}/cmdline`, 'utf8').replaceAll('\0', ' ').trim() };
  } catch {
    // The process has ended.
    return undefined;
  }
}

/** Windows does not readily tell a process's arguments. */
function inWindows(id: number): Listed | undefined {
  const found = processOnWindows(id);
  return found && { id, parent: found.parent, command: `${found.program} …` };
}

async function fromPs(): Promise<Lookup> {
  const { stdout } = await promisify(execFile)('/bin/ps', ['-axo', 'pid=,ppid=,command='], {
    maxBuffer: Infinity,
  });
  const all = [...stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, id, parent, command = '']) => ({
    id: Number(id),
    parent: Number(parent),
    command,
  }));
  return (id) => all.find((listed) => listed.id === id);
}
