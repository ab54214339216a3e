import { type ErrorCode, ReinsError } from '../../../shared/errors';
import { formatBytes, KiB, MiB } from '../../../shared/limits';

export const SKILL_LIMITS = {
  skills: 100,
  /** Of the skills folder, stray files included. */
  entries: 1000,
  documentBytes: 128 * KiB,
  resources: 8,
  resourceBytes: 16 * KiB,
  totalBytes: 4 * MiB,
};

const { skills, entries, documentBytes, resources, resourceBytes, totalBytes } = SKILL_LIMITS;

/** Each reason, with its remedy. They are fixed sentences, so nothing of a refused catalog gets out. */
const REASONS = {
  link: [
    'NOT_A_FILE',
    'A symbolic link or a special file stands where a file or folder should be. Put a copy in its place.',
  ],
  hardLink: ['HARD_LINKED', 'A file has other hard links. Put a copy in its place.'],
  unreadable: ['ACCESS_DENIED', 'A file or folder cannot be opened. Check its permissions.'],
  encoding: ['NOT_UTF8', 'A file is not UTF-8 text, or holds a NUL. Save it as UTF-8 text.'],
  secret: ['SENSITIVE_CONTENT', 'A skill holds a secret. Remove it, and refer to it by its name.'],
  guarded: [
    'PROTECTED_PATH',
    'A file may hold secrets, or a rule holds it back. Take it out of the skill, or change the rule.',
  ],
  name: [
    'INVALID_PARAMS',
    "A skill's folder has an unusable name. Use up to 64 letters, digits, dots, dashes and underscores.",
  ],
  frontMatter: [
    'INVALID_PARAMS',
    'The front matter of a SKILL.md does not end. Close it with a line of ---.',
  ],
  resourceList: ['INVALID_PARAMS', '"resources" cannot be read. Give one list of file names.'],
  outside: [
    'OUTSIDE_WORKSPACE',
    "A resource is not named from inside its skill's folder. Move it there, and use a relative path.",
  ],
  missing: ['NOT_FOUND', 'A resource does not exist. Name each file exactly, with no wildcards.'],
  count: [
    'LIMIT_EXCEEDED',
    `There are over ${skills} skills, ${entries} entries or ${formatBytes(totalBytes)} in all. Remove some.`,
  ],
  documentSize: ['LIMIT_EXCEEDED', `A SKILL.md is over ${formatBytes(documentBytes)}. Shorten it.`],
  resourceCount: ['LIMIT_EXCEEDED', `A skill names over ${resources} resources. Name fewer.`],
  resourceSize: ['LIMIT_EXCEEDED', `A resource is over ${formatBytes(resourceBytes)}. Shorten it.`],
} as const satisfies Record<string, [ErrorCode, string]>;

export type Reason = keyof typeof REASONS;

export class CatalogRefusal extends ReinsError {
  /** The folder of the skill at fault, which only the person is told. */
  folder?: string;
  readonly advice: string;

  constructor(reason: Reason) {
    const [code, advice] = REASONS[reason];
    super(code, `No skill in .claude/skills is offered until the user fixes this. ${advice}`);
    this.advice = advice;
  }
}
