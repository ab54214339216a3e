import { parseDocument } from 'yaml';
import { z } from 'zod';
import { CatalogRefusal } from './refusals';

const LONGEST_DESCRIPTION = 1024;
const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^---[ \t]*$/m;

const resourceList = z.union([z.array(z.string()), z.string().transform((names) => names.split(','))]);

/**
 * The two fields that Reins takes from a SKILL.md. Each is parsed alone, since front matter that clients
 * accept is often not YAML as a whole (`argument-hint: [from] [to]`).
 */
export function readFrontMatter(document: string): { description: string; resources: string[] } {
  const { entries, body } = split(document);
  const [described] = valuesOf(entries, 'description');
  const description = textOf(described ?? '') || (body.trim().split('\n', 1)[0] ?? '').replace(/^#+/, '');

  const [listed = '', repeated] = valuesOf(entries, 'resources');
  const resources = resourceList.safeParse(parseValue(listed));
  if (!resources.success || repeated !== undefined) throw new CatalogRefusal('resourceList');
  return {
    description: description.replace(/\s+/g, ' ').trim().slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    resources: [...new Set(resources.data.map((name) => name.trim()).filter(Boolean))],
  };
}

function split(document: string): { entries: string[]; body: string } {
  const opening = OPENING.exec(document);
  if (!opening) return { entries: [], body: document };
  const rest = document.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new CatalogRefusal('frontMatter');
  return {
    entries: rest.slice(0, closing.index).split(/^(?=[^\s#-])/m),
    body: rest.slice(closing.index + closing[0].length),
  };
}

function valuesOf(entries: string[], key: string): string[] {
  const start = new RegExp(`^["']?${key}["']?[ \\t]*:`, 'i');
  return entries.filter((entry) => start.test(entry)).map((entry) => entry.replace(start, ''));
}

/** As it was written where it is no YAML string, such as `Use when: a release is due`. */
function textOf(written: string): string {
  const value = parseValue(written);
  return typeof value === 'string' ? value : written;
}

function parseValue(written: string): unknown {
  const document = parseDocument(`value: ${written}`, { schema: 'failsafe', logLevel: 'error' });
  if (document.errors.length > 0) return undefined;
  try {
    return z.object({ value: z.unknown() }).parse(document.toJS({ maxAliasCount: 0 })).value;
  } catch {
    // It uses an alias.
    return undefined;
  }
}
