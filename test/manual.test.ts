import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '..');
const filesIn = (folder) => readdirSync(join(ROOT, folder)).map((name) => join(folder, name));
const PAGES = [...filesIn('.'), ...filesIn('docs')].filter((file) => file.endsWith('.md'));

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The names that GitHub gives to a page's headings. */
const anchorsOf = (page) =>
  tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );

const LINKS = PAGES.flatMap((page) =>
  tokensOf(page, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#');
      return { page, href, anchor, target: path ? relative('.', join(dirname(page), path)) : page };
    }),
);
const targetsOf = (links) => links.map(({ target }) => target);

test('every link in the manual leads to a file, and to a heading if it names one', () => {
  const broken = LINKS.filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken.map(({ page, href }) => `${page}: ${href}`)).toEqual([]);
});

test('the index lists every page, and every picture is shown', () => {
  const index = join('docs', 'README.md');
  const pages = filesIn('docs').filter((file) => file.endsWith('.md') && file !== index);
  const listed = targetsOf(LINKS.filter(({ page }) => page === index));
  expect(pages.filter((page) => !listed.includes(page))).toEqual([]);
  expect(filesIn('docs/images').filter((picture) => !targetsOf(LINKS).includes(picture))).toEqual([]);
});
