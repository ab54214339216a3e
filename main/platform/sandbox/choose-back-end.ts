import type { Clock } from '../../../shared/clock';
import type { Toolchain } from '../toolchain';
import type { SandboxBackEnd } from './back-end';
import { LinuxSandbox } from './linux/linux-sandbox';

/** Whether Reins has a sandbox for this OS at all. It may still lack a program or a permission. */
export const OS_HAS_SANDBOX = process.platform === 'linux';

export function chooseBackEnd(toolchain: Toolchain, clock: Clock): SandboxBackEnd {
  return OS_HAS_SANDBOX
    ? new LinuxSandbox(toolchain, clock)
    : unavailable('Reins confines commands only on Linux.');
}

function unavailable(reason: string): SandboxBackEnd {
  return {
    problem: () => Promise.resolve(reason),
    newPlace: () => ({ confine: () => Promise.reject(new Error(reason)) }),
  };
}
