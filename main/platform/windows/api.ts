// The calls of Windows that Node does not offer. Their names, arguments and numbers are Microsoft's.

import { createRequire } from 'node:module';
import type * as Koffi from 'koffi';

export type Handle = number;

interface Api {
  GetLastError(): number;
  CloseHandle(handle: Handle): number;
  CreateFileW(
    path: string,
    access: number,
    share: number,
    security: null,
    disposition: number,
    flags: number,
    template: null,
  ): Handle;
  GetFileSecurityW(path: string, parts: number, into: Buffer, size: number, needed: Buffer): number;
  SetFileSecurityW(path: string, parts: number, descriptor: Buffer): number;
  OpenProcess(access: number, inherit: 0, id: number): Handle;
  NtQueryInformationProcess(process: Handle, kind: number, into: Buffer, size: number, written: null): number;
  GetProcessTimes(process: Handle, started: Buffer, ended: Buffer, kernel: Buffer, user: Buffer): number;
  QueryFullProcessImageNameW(process: Handle, flags: 0, into: Buffer, length: Uint32Array): number;
  NtSuspendProcess(process: Handle): number;
  NtResumeProcess(process: Handle): number;
  CreateJobObjectW(security: null, name: null): Handle;
  SetInformationJobObject(job: Handle, kind: number, from: Buffer, size: number): number;
  QueryInformationJobObject(job: Handle, kind: number, into: Buffer, size: number, written: null): number;
  AssignProcessToJobObject(job: Handle, process: Handle): number;
  TerminateJobObject(job: Handle, exitCode: number): number;
}

let loaded: Api | undefined;

/** The addon is loaded at the first call, so no other system ever loads it. */
export const windows = () => (loaded ??= load());

function load(): Api {
  const koffi = createRequire(import.meta.url)('koffi') as typeof Koffi;
  const kernel = koffi.load('kernel32.dll');
  const security = koffi.load('advapi32.dll');
  const native = koffi.load('ntdll.dll');
  return {
    GetLastError: kernel.func('uint32 GetLastError()'),
    CloseHandle: kernel.func('int CloseHandle(intptr)'),
    CreateFileW: kernel.func('intptr CreateFileW(str16, uint32, uint32, void *, uint32, uint32, void *)'),
    GetFileSecurityW: security.func('int GetFileSecurityW(str16, uint32, void *, uint32, void *)'),
    SetFileSecurityW: security.func('int SetFileSecurityW(str16, uint32, void *)'),
    OpenProcess: kernel.func('intptr OpenProcess(uint32, int, uint32)'),
    NtQueryInformationProcess: native.func(
      'int NtQueryInformationProcess(intptr, int, void *, uint32, void *)',
    ),
    GetProcessTimes: kernel.func('int GetProcessTimes(intptr, void *, void *, void *, void *)'),
    QueryFullProcessImageNameW: kernel.func('int QueryFullProcessImageNameW(intptr, uint32, void *, void *)'),
    NtSuspendProcess: native.func('int NtSuspendProcess(intptr)'),
    NtResumeProcess: native.func('int NtResumeProcess(intptr)'),
    CreateJobObjectW: kernel.func('intptr CreateJobObjectW(void *, void *)'),
    SetInformationJobObject: kernel.func('int SetInformationJobObject(intptr, int, void *, uint32)'),
    QueryInformationJobObject: kernel.func(
      'int QueryInformationJobObject(intptr, int, void *, uint32, void *)',
    ),
    AssignProcessToJobObject: kernel.func('int AssignProcessToJobObject(intptr, intptr)'),
    TerminateJobObject: kernel.func('int TerminateJobObject(intptr, uint32)'),
  };
}

/** Node's names for the errors of Windows that callers tell apart. */
const CODES = new Map([
  [2, 'ENOENT'],
  [3, 'ENOENT'],
  [5, 'EPERM'],
  [32, 'EBUSY'],
  [123, 'ENOENT'],
  [206, 'ENAMETOOLONG'],
]);

/** An error in the shape that Node gives those of the system. */
export const systemError = (code: string, what: string) =>
  Object.assign(new Error(`${code}: ${what}`), { code });

/** Why the call just before this failed. */
export function lastError(what: string): Error {
  const number = windows().GetLastError();
  return systemError(CODES.get(number) ?? 'UNKNOWN', `${what} failed with error ${number} of Windows`);
}
