// What Codex keeps in its own files, and does not tell its hooks.

import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import stringify from 'safe-stable-stringify';
import { z } from 'zod';
import { MiB } from '../../../shared/limits';
import { sha256 } from '../../base/digest';
import { followLinks } from '../../platform/paths';
import { loadConfig } from '../settings/config-file';
import { type Path, valueAt } from '../settings/format';
import { fromJsonText } from './tools';

/** A command's record holds its output, of which Codex keeps up to 1 MiB. */
const TAIL_BYTES = 4 * MiB;
/** Codex writes the record while the hook is already running. */
const WAITS_MS = [0, 2, 5, 10, 25, 50, 100, 300];

const recordSchema = z.object({
  payload: z.object({ item: z.object({ id: z.string(), exit_code: z.int() }) }),
});

/** The exit code of a call, from the transcript of its session. */
export async function exitCodeInTranscript(file: string, callId: string): Promise<number | undefined> {
  for (const wait of WAITS_MS) {
    if (wait > 0) await setTimeout(wait);
    const item = (await tailOf(file).catch(() => ''))
      .split('\n')
      .filter((line) => line.includes(callId))
      .map((line) => recordSchema.safeParse(fromJsonText(line)).data?.payload.item)
      .find((other) => other?.id === callId);
    if (item) return item.exit_code;
  }
  return undefined;
}

async function tailOf(file: string): Promise<string> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const length = Math.min(size, TAIL_BYTES);
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, size - length);
    return buffer.toString();
  } finally {
    await handle.close();
  }
}

/** Codex runs a hook only while its settings hold that hook's digest, under the hook's place in its file. */
export function isTrusted(settings: string, hook: { file: string; path: Path; handler: unknown }): boolean {
  const [, event, group, , index] = hook.path;
  const event_name = String(event)
    .replace(/\B[A-Z]/g, '_$&')
    .toLowerCase();
  const digest = `sha256:${sha256(stringify({ event_name, hooks: [hook.handler] }) ?? '')}`;
  const config = loadConfig(settings);
  return [hook.file, followLinks(hook.file)].some((file) => {
    const state = valueAt(config, ['hooks', 'state', [file, event_name, group, index].join(':')]);
    return valueAt(state, ['trusted_hash']) === digest && valueAt(state, ['enabled']) !== false;
  });
}
