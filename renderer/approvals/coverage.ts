import type { GrantDraft } from '../../shared/console/rules';

const VERBS: Partial<Record<string, string>> = {
  'tool/exec/shell': 'running',
  'tool/file/read': 'reading',
  'tool/file/write': 'writing',
  'tool/file/patch': 'editing',
  'tool/file/move': 'moving',
  'tool/file/delete': 'deleting',
};

const STAR = /(?<!\\)\*/;
const GLOB = /(?<!\\)[*?[{]/;

export const nounFor = (field: string) => (field === 'cmd' ? 'command' : field);

/** What a grant would let through, as a sentence. It reads patterns as an `allow` rule does. */
export function coverageOf({ action, where }: GrantDraft): string {
  const verb = VERBS[action];
  const phrases = Object.entries(where).map(([field, pattern]) => phraseFor(nounFor(field), pattern.trim()));
  if (phrases.length === 0) return `Covers every ${action} request.`;
  return `Covers ${verb ?? `${action} for`} ${phrases.join(' and ')}.`;
}

function phraseFor(field: string, pattern: string): string {
  if (field === 'path') return pathPhrase(pattern);
  if (pattern === '*') return `any ${field}`;
  if (!STAR.test(pattern)) return `only the ${field} ${quote(pattern)}`;
  const stem = pattern.replace(/ \*$/, '');
  if (field === 'command' && !STAR.test(stem)) return `${quote(stem)} with any arguments, or none`;
  return `any ${field} like “${pattern}”, where * is any text`;
}

function pathPhrase(pattern: string): string {
  if (/^(\.\/?|(\.\/)*\*\*)$/.test(pattern)) return 'any file in the workspace';
  const stem = pattern.replace(/\/(\*\*)?$/, '');
  if (GLOB.test(stem))
    return `any file like “${pattern}”, where * stays in one folder and ** crosses folders`;
  return stem === pattern
    ? `only the file ${quote(stem)}`
    : `any file under ${quote(`${stem}/`)}, at any depth`;
}

function quote(literal: string): string {
  return `“${literal.replace(/\\([*?[\]{}])/g, '$1')}”`;
}
