import type { Clock } from '../../../shared/clock';
import type { Toolchain } from '../toolchain';
import type { SandboxBackEnd } from './back-end';
import { LinuxSandbox } from './linux/linux-sandbox';
import { SeatbeltSandbox } from './macos/seatbelt-sandbox';

/** Whether Reins has a sandbox for this OS at all. It may still lack a program or a permission. */
export const OS_HAS_SANDBOX = process.platform === 'linux' || process.platform === 'darwin';

export function chooseBackEnd(toolchain: Toolchain, clock: Clock): SandboxBackEnd {
  if (process.platform === 'linux') return new LinuxSandbox(toolchain, clock);
  if (process.platform === 'darwin') return new SeatbeltSandbox();
  return unavailable(`Reins has no sandbox on ${process.platform === 'win32' ? 'Windows' : 'this system'}.`);
}

function unavailable(reason: string): SandboxBackEnd {
  return {
    hasMounts: false,
    problem: () => Promise.resolve(reason),
    newPlace: () => ({ confine: () => Promise.reject(new Error(reason)) }),
  };
}
