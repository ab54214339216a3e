import { type Handle, lastError, windows } from './api';

const PROCESS_TERMINATE = 0x1;
const PROCESS_SET_QUOTA = 0x100;
const PROCESS_SUSPEND_RESUME = 0x800;
const LIMIT_PROCESS_MEMORY = 0x100;
const LIMIT_KILL_ON_JOB_CLOSE = 0x2000;

/** JOBOBJECT_EXTENDED_LIMIT_INFORMATION and JOBOBJECT_BASIC_PROCESS_ID_LIST, as 64-bit Windows lays them out. */
const LIMITS = { kind: 9, size: 144, flagsAt: 16, processMemoryAt: 112 };
const MEMBERS = { kind: 3, most: 16_384, countAt: 4, idsAt: 8, idSize: 8 };

/** As a shell reports a death by SIGKILL. */
const KILLED = 137;

/**
 * A job object. Whatever a member starts is a member too, and none can leave. Windows kills them all when the job's
 * handle closes, as it does when Reins dies.
 */
export class Job {
  private readonly api = windows();
  private readonly handle = this.api.CreateJobObjectW(null, null);
  /** Holding a process keeps its id from being given to another. */
  private readonly suspended = new Map<number, Handle>();

  constructor(first: number, memoryBytes?: number) {
    const { api, handle } = this;
    if (!handle) throw lastError('making a job');
    const limits = Buffer.alloc(LIMITS.size);
    limits.writeUInt32LE(LIMIT_KILL_ON_JOB_CLOSE | (memoryBytes ? LIMIT_PROCESS_MEMORY : 0), LIMITS.flagsAt);
    limits.writeBigUInt64LE(BigInt(Math.floor(memoryBytes ?? 0)), LIMITS.processMemoryAt);
    const member = api.OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, 0, first);
    const isHeld =
      member &&
      api.SetInformationJobObject(handle, LIMITS.kind, limits, limits.length) &&
      api.AssignProcessToJobObject(handle, member);
    const failure = isHeld ? undefined : lastError('putting a process in a job');
    if (member) api.CloseHandle(member);
    if (!failure) return;
    api.CloseHandle(handle);
    throw failure;
  }

  get isSuspended(): boolean {
    return this.suspended.size > 0;
  }

  suspend(): void {
    // A process may start another before it is stopped, so this looks until it finds no new one.
    for (let known = -1; known < this.suspended.size;) {
      known = this.suspended.size;
      for (const id of this.members().filter((each) => !this.suspended.has(each))) {
        const member = this.api.OpenProcess(PROCESS_SUSPEND_RESUME, 0, id);
        if (!member) continue;
        this.api.NtSuspendProcess(member);
        this.suspended.set(id, member);
      }
    }
  }

  resume(): void {
    for (const member of this.suspended.values()) {
      this.api.NtResumeProcess(member);
      this.api.CloseHandle(member);
    }
    this.suspended.clear();
  }

  kill(): void {
    this.api.TerminateJobObject(this.handle, KILLED);
    this.resume();
  }

  close(): void {
    this.kill();
    this.api.CloseHandle(this.handle);
  }

  private members(): number[] {
    const list = Buffer.alloc(MEMBERS.idsAt + MEMBERS.most * MEMBERS.idSize);
    this.api.QueryInformationJobObject(this.handle, MEMBERS.kind, list, list.length, null);
    return Array.from({ length: list.readUInt32LE(MEMBERS.countAt) }, (_, at) =>
      list.readUInt32LE(MEMBERS.idsAt + at * MEMBERS.idSize),
    );
  }
}
