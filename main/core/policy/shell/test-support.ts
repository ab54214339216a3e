import { join } from 'node:path';
import { git, gitRepo, writeFiles, type Files } from '../../../../test/support/folders';
import { isSecretPath } from '../sensitive-paths';
import type { Surroundings } from './analysis';
import { analyze } from './analyze';

/** The repository that the samples assume, with `more` committed too. */
export function sampleRepository(more: Files = {}): string {
  const root = gitRepo({
    '.gitignore': '.env\nnode_modules/\n',
    'README.md': '# Sample\nKEY is set in .env\n',
    'package.json': '{ "scripts": { "test": "true" } }\n',
    'src/a.ts': 'export const a = 1;\n',
    'src/b.ts': 'export const b = 2;\n',
    'docs/guide.md': '# Guide\n',
    ...more,
  });
  writeFiles(root, { '.env': 'KEY=CANARY\n' });
  return root;
}

export function surroundingsOf(root: string): Surroundings {
  return {
    root,
    isGuarded: isSecretPath,
    isInstalled: () => true,
    pastFiles: () => Promise.resolve([]),
    trackedFiles: () =>
      Promise.resolve(
        git(root, '-c', 'core.fsmonitor=false', 'ls-files', '-z')
          .split('\0')
          .filter(Boolean)
          .map((file) => join(root, file)),
      ),
  };
}

export async function doubtsAbout(
  cmd: string,
  root: string,
  changes?: Partial<Surroundings>,
): Promise<string[]> {
  const { commands } = await analyze(cmd, { ...surroundingsOf(root), ...changes });
  return commands.flatMap(({ unproven }) => unproven ?? []);
}
