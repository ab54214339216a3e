import { win32 } from 'node:path';
import { windows } from './api';

const PROCESS_QUERY_LIMITED_INFORMATION = 0x1000;
/** PROCESS_BASIC_INFORMATION, as 64-bit Windows lays it out. */
const BASICS = { kind: 0, size: 48, parentAt: 40 };
const LONGEST_PATH = 32_767;

/** The parent of a process, or 0 if that has ended, and the name of its program. Undefined if it has ended itself. */
export function processOnWindows(id: number): { parent: number; program: string } | undefined {
  const own = factsOf(id);
  if (!own) return undefined;
  // A process keeps its parent's id after that has ended, and so after the id has gone to another.
  const parent = factsOf(own.parent);
  return { parent: parent && parent.started <= own.started ? own.parent : 0, program: own.program };
}

function factsOf(id: number): { parent: number; program: string; started: bigint } | undefined {
  const api = windows();
  const handle = api.OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id);
  if (!handle) return undefined;
  const [basics, path] = [Buffer.alloc(BASICS.size), Buffer.alloc(2 * LONGEST_PATH)];
  const [started, unused, length] = [Buffer.alloc(8), Buffer.alloc(8), Uint32Array.of(LONGEST_PATH)];
  const isKnown =
    api.NtQueryInformationProcess(handle, BASICS.kind, basics, basics.length, null) === 0 &&
    api.GetProcessTimes(handle, started, unused, unused, unused) &&
    api.QueryFullProcessImageNameW(handle, 0, path, length);
  api.CloseHandle(handle);
  if (!isKnown) return undefined;
  return {
    parent: basics.readUInt32LE(BASICS.parentAt),
    program: win32.parse(path.toString('utf16le', 0, 2 * (length[0] ?? 0))).name.toLowerCase(),
    started: started.readBigUInt64LE(),
  };
}
