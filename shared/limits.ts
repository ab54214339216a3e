export const KiB = 1024;
export const MiB = 1024 * KiB;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The bounds of G8 that more than one part of Reins must agree on. docs/limits.md lists them all. */
export const LIMITS = {
  fileBytes: 8 * MiB,
  /** Room for a whole file after escaping. */
  messageBytes: 32 * MiB,
  pathLength: 4096,
  commandLength: 100_000,
  outputBytes: 4 * MiB,
  jsonDepth: 64,
  /** The files and folders of one workspace that history follows. */
  historyEntries: 250_000,
} as const;

export function formatBytes(bytes: number): string {
  const [unit, size] =
    bytes >= 1024 * MiB
      ? ['GiB', 1024 * MiB]
      : bytes >= MiB
        ? ['MiB', MiB]
        : bytes >= KiB
          ? ['KiB', KiB]
          : ['bytes', 1];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}
