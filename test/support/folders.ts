import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export type Files = Record<string, string | Buffer>;

export function tempFolder(files: Files = {}): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 't-')));
  writeFiles(root, files);
  return root;
}

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

export const readText = (root: string, path: string) => readFileSync(join(root, path), 'utf8');

export const git = (root: string, ...args: string[]) =>
  execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trim();

/** A real repository with these files committed. */
export function gitRepo(files: Files = { 'README.md': '# Test\n' }): string {
  const root = tempFolder(files);
  git(root, 'init');
  git(root, 'add', '--all');
  git(root, 'commit', '--allow-empty', '--message', 'Start');
  return root;
}
