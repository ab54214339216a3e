import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../../main/base/digest.ts';
import { verifyBundle } from '../../../main/storage/export/verify-bundle.ts';
import { verifyIndependently } from '../../support/command.ts';
import { tempFolder } from '../../support/folders.ts';

/** Exports as this person, and downloads it from that process. */
export async function exported(person, hub, choice = {}): Promise<string> {
  await person.api('startExport', { format: 'bundle', filter: {}, content: true, ...choice });
  const response = await fetch(hub.address + (await person.api('exportJob')).downloadUrl);
  return Buffer.from(await response.arrayBuffer()).toString();
}

export function saved(bundle: string): string {
  const file = join(tempFolder(), 'bundle.jsonl');
  writeFileSync(file, bundle);
  return file;
}

/** What Reins finds, and the lines that the independent verifier prints. They are undefined if it refuses. */
export async function verifiedTwice(bundle: string) {
  const file = saved(bundle);
  const ours = await verifyBundle(file);
  try {
    return { ...ours, independent: verifyIndependently(file).trim().split('\n') };
  } catch {
    return { ...ours, independent: undefined };
  }
}

/** The bundle with its lines changed, and sealed again by someone who has that key. */
export function resealed(bundle: string, signer, change: (lines, manifest) => unknown): string {
  const [header, ...lines] = bundle
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const about = JSON.parse(lines.pop().manifest);
  change(lines, about);
  const body = [header, ...lines].map((line) => `${JSON.stringify(line)}\n`).join('');
  const records = lines.filter((line) => 'record' in line).length;
  const manifest = JSON.stringify({ ...about, records, digest: sha256(body), public_key: signer.publicKey });
  return `${body}${JSON.stringify({ manifest, signature: signer.sign(`reins-bundle:${manifest}`) })}\n`;
}
