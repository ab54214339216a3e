import { DAY, formatBytes, LIMITS, MiB } from '../../../../shared/limits';
import { namesOf } from '../../../platform/paths';

export const HELD = {
  /** Git's own files are held at any size. */
  fileBytes: 32 * MiB,
  workspaceBytes: 1024 * MiB,
  /** Files over `smallFileBytes` may take only this much, so that they cannot crowd out source files. */
  largeFilesBytes: 768 * MiB,
  smallFileBytes: MiB,
  /** A dependency or build folder is followed like any other while it is within these. */
  generated: { entries: 2000, bytes: 32 * MiB },
  /** How many of the files that a command names are followed into folders that are left out. */
  namedPaths: 1000,
  storeBytes: 4096 * MiB,
  /** History does not take the last of the disk, which the audit trail needs. */
  spareDiskBytes: 256 * MiB,
  ms: 14 * DAY,
};

/** Each completes "it …". */
export const WHY_UNHELD = {
  large: `is over ${formatBytes(HELD.fileBytes)}`,
  noRoom: 'did not fit in the room that history has',
  generated: 'is a large dependency or build folder',
  within: 'lies in a folder that is left out',
  tooMany: `is past the ${LIMITS.historyEntries / 1000} thousand files that history follows`,
  unreadable: 'cannot be read',
  older: 'was not kept by the version of Reins that recorded this',
};

/** The names of folders that tools fill with dependencies, caches and what they build. */
const GENERATED = new Set(
  `node_modules bower_components .pnpm-store .yarn vendor Pods .venv venv site-packages .tox .nox __pycache__
   .mypy_cache .pytest_cache .ruff_cache .gradle .terraform .dart_tool .stack-work .cache .parcel-cache .turbo
   .next .nuxt .svelte-kit .angular .output .build .zig-cache DerivedData _build build dist out target obj coverage`.split(
    /\s+/,
  ),
);

export const isGeneratedName = (name: string) => GENERATED.has(name);

/** `path` is as it is shown, so a folder's ends with a slash. */
export const isGeneratedPath = (path: string) =>
  namesOf(path)
    .slice(0, path.endsWith('/') ? undefined : -1)
    .some(isGeneratedName);
