import { isUtf8 } from 'node:buffer';
import { type Dirent, opendirSync } from 'node:fs';
import { posix } from 'node:path';
import { systemCode } from '../../../shared/errors';
import type { Steps } from '../../base/steps';
import { withoutBom } from '../../base/text';
import type { Mask } from '../../core/secrets/redactor';
import type { Workspace } from '../../core/sessions/workspaces';
import { inParent } from '../../platform/anchored';
import { namesOf } from '../../platform/paths';
import { readSnapshotIfAny } from '../../platform/snapshots';
import { readFrontMatter } from './front-matter';
import { CatalogRefusal, type Reason, SKILL_LIMITS } from './refusals';

export const SKILLS_FOLDER = '.claude/skills';
const SKILL_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,63}$/u;

/** The anchored reader's own messages name paths, which a refusal must not. */
const REASON_BY_CODE: Partial<Record<string, Reason>> = {
  NOT_A_FILE: 'link',
  NOT_A_FOLDER: 'link',
  HARD_LINKED: 'hardLink',
};

export interface Skill {
  name: string;
  description: string;
  /** SKILL.md and then its resources, by their paths in the workspace. */
  files: { path: string; text: string }[];
}

interface Checks {
  mask: Mask;
  isGuarded(path: string): boolean;
  /** Told of each path before it is looked at. */
  visit(path: string): void;
}

/** One reading of a workspace's skills: all of them, or a `CatalogRefusal`. */
export class CatalogReader {
  private bytes = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly checks: Checks,
  ) {}

  *read(): Steps<Skill[]> {
    const skills: Skill[] = [];
    for (const entry of this.entries()) {
      if (entry.name.startsWith('.') || !(entry.isDirectory() || entry.isSymbolicLink())) continue;
      const folder = posix.join(SKILLS_FOLDER, entry.name);
      try {
        const skill = yield* this.skillIn(folder, entry.name);
        if (skill) skills.push(skill);
      } catch (error) {
        if (error instanceof CatalogRefusal) error.folder = folder;
        throw error;
      }
      if (skills.length > SKILL_LIMITS.skills || this.bytes > SKILL_LIMITS.totalBytes)
        throw new CatalogRefusal('count');
    }
    return skills;
  }

  private entries(): Dirent[] {
    const entries: Dirent[] = [];
    const inside = `${SKILLS_FOLDER}/*`;
    this.checks.visit(inside);
    try {
      inParent(this.workspace, inside, (folder) => {
        const listing = opendirSync(folder.at('.'));
        try {
          for (let entry; entries.length <= SKILL_LIMITS.entries && (entry = listing.readSync());)
            entries.push(entry);
        } finally {
          listing.closeSync();
        }
      });
    } catch (error) {
      if (systemCode(error) !== 'NOT_FOUND' && systemCode(error) !== 'UNSUPPORTED')
        throw refusalFor(error, 'unreadable');
    }
    if (entries.length > SKILL_LIMITS.entries) throw new CatalogRefusal('count');
    return entries.sort((a, b) => a.name.localeCompare(b.name));
  }

  private *skillIn(folder: string, name: string): Steps<Skill | undefined> {
    const document = this.fileAt(posix.join(folder, 'SKILL.md'), SKILL_LIMITS.documentBytes, 'documentSize');
    yield;
    if (!document) return undefined;
    if (!SKILL_NAME.test(name)) throw new CatalogRefusal('name');
    const { description, resources } = readFrontMatter(document.text);
    // YAML's escapes can spell what the file itself does not.
    this.assertNoSecret([name, description, ...resources].join('\n'));
    if (resources.length > SKILL_LIMITS.resources) throw new CatalogRefusal('resourceCount');
    const files = [document];
    for (const each of resources) yield void files.push(this.resource(folder, each));
    return { name, description, files };
  }

  private resource(folder: string, written: string): Skill['files'][number] {
    const name = written.replaceAll('\\', '/');
    if (posix.isAbsolute(name) || namesOf(name).includes('..')) throw new CatalogRefusal('outside');
    const file = this.fileAt(posix.join(folder, name), SKILL_LIMITS.resourceBytes, 'resourceSize');
    if (!file) throw new CatalogRefusal('missing');
    return file;
  }

  private fileAt(path: string, mostBytes: number, tooLarge: Reason): Skill['files'][number] | undefined {
    this.checks.visit(path);
    let bytes: Buffer | undefined;
    try {
      bytes = readSnapshotIfAny(this.workspace, path)?.bytes;
    } catch (error) {
      throw refusalFor(error, systemCode(error) === 'LIMIT_EXCEEDED' ? tooLarge : 'unreadable');
    }
    if (!bytes) return undefined;
    if (this.checks.isGuarded(path)) throw new CatalogRefusal('guarded');
    // UTF-16 with no byte-order mark is valid UTF-8, with a NUL beside each letter.
    if (!isUtf8(bytes) || bytes.includes(0)) throw new CatalogRefusal('encoding');

    const tidy = withoutBom(bytes.toString()).replace(/\r\n?/g, '\n');
    const size = Buffer.byteLength(tidy);
    if (size > mostBytes) throw new CatalogRefusal(tooLarge);
    this.bytes += size;
    this.assertNoSecret(tidy);
    return { path, text: tidy };
  }

  private assertNoSecret(text: string): void {
    if (this.checks.mask(text) !== text) throw new CatalogRefusal('secret');
  }
}

function refusalFor(error: unknown, otherwise: Reason): unknown {
  const code = systemCode(error) ?? '';
  return code === 'WORKSPACE_UNTRUSTED' ? error : new CatalogRefusal(REASON_BY_CODE[code] ?? otherwise);
}
