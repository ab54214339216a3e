import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { identityOf, smallText, statsOf } from '../../../platform/file-probes';
import { below, namesOf } from '../../../platform/paths';
import { ConcernScan } from './concern-scan';
import { UNSEARCHED } from './protected-places';

/** The path of each secret file, by its identity. */
const Remembered = z.record(z.string(), z.string());

/**
 * A command cannot rename a secret file, but it can move the folder around it to where secrets are not looked for. So
 * each is remembered in the file `memory`, and one that has gone is searched for everywhere. Gives those too.
 */
export async function withMovedSecrets(root: string, found: string[], memory: string): Promise<string[]> {
  const text = smallText(memory) ?? '{}';
  const remembered = Object.entries(Remembered.catch({}).parse(parsed(text)));
  const now: Record<string, string> = {};
  const note = (path: string) => (now[identityOf(path) ?? ''] = path);
  found.filter((path) => statsOf(path)?.isFile()).forEach(note);

  const unseen = remembered.filter(([identity]) => !(identity in now));
  // One that is still in a searched folder is no longer secret.
  const moved = unseen.filter(
    ([identity, path]) => identityOf(path) === identity && isUnsearched(root, path),
  );
  const lost = new Map(unseen.filter(([identity, path]) => identityOf(path) !== identity));
  const names = new Set([...lost.values()].map((path) => basename(path)));
  const isLost = (path: string) => names.has(basename(path)) && lost.has(identityOf(path) ?? '');
  const search = new ConcernScan(root, (path) => (isLost(path) ? ['secret'] : []), { enters: () => true });
  const searched = lost.size > 0 ? await search.findings() : [];
  const elsewhere = [...moved.map(([, path]) => path), ...searched.map(({ path }) => path).filter(isLost)];
  elsewhere.forEach(note);

  if (JSON.stringify(now) !== text) {
    mkdirSync(dirname(memory), { recursive: true, mode: 0o700 });
    writeFileSync(memory, JSON.stringify(now));
  }
  return [...found, ...elsewhere];
}

const isUnsearched = (root: string, path: string) =>
  namesOf(below(root, path) ?? '').some((name) => UNSEARCHED.has(name));

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
