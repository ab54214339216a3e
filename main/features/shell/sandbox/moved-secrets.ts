import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { Pace } from '../../../base/steps';
import type { Listings } from '../../../core/folders/listings';
import { identityOf, smallText, statsOf } from '../../../platform/file-probes';
import { searchOf } from './findings';

/** Each secret file by its identity: its path, and whether it is secret only because of where it once was. */
const Remembered = z.record(z.string(), z.object({ path: z.string(), moved: z.boolean() }));

/**
 * A command cannot rename a secret file, but it can move the folder around it to where secrets are not looked for. So
 * each is remembered in the file `memory`, and one that has gone is searched for everywhere. Gives those too.
 */
export async function withMovedSecrets(
  listings: Listings,
  root: string,
  found: string[],
  memory: string,
): Promise<string[]> {
  const text = smallText(memory) ?? '{}';
  const now: z.infer<typeof Remembered> = {};
  const note = (path: string, moved: boolean) => (now[identityOf(path) ?? ''] = { path, moved });
  const pace = new Pace();
  await pace.map(found, (path) => statsOf(path)?.isFile() && note(path, false));

  const unseen = Object.entries(Remembered.catch({}).parse(parsed(text))).filter(
    ([identity]) => !(identity in now),
  );
  const stayed = await pace.filter(
    unseen,
    ([identity, { path, moved }]) => moved && identityOf(path) === identity,
  );
  const lost = new Map(await pace.filter(unseen, ([identity, { path }]) => identityOf(path) !== identity));
  const names = new Set([...lost.values()].map(({ path }) => basename(path)));
  const isLost = (path: string) => names.has(basename(path)) && lost.has(identityOf(path) ?? '');
  const search = searchOf(listings, root, (path) => (isLost(path) ? ['secret'] : []));
  const searched = lost.size > 0 ? await search() : [];
  const elsewhere = [
    ...stayed.map(([, { path }]) => path),
    ...searched.map(({ path }) => path).filter(isLost),
  ];
  for (const path of elsewhere) note(path, true);

  if (JSON.stringify(now) !== text) {
    mkdirSync(dirname(memory), { recursive: true, mode: 0o700 });
    writeFileSync(memory, JSON.stringify(now));
  }
  return [...found, ...elsewhere];
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
