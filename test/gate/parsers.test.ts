import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { replaceText } from '../../main/features/files/replace-text.ts';
import { parseApplyPatch } from '../../main/clients/hooks/apply-patch.ts';
import { occasionOf } from '../../main/clients/hooks/replies.ts';
import { findClient } from '../../main/clients/registry.ts';
import { parsePolicy } from '../../main/core/policy/parse-policy.ts';
import { RuleSet } from '../../main/core/policy/rule-set.ts';
import { GENESIS, nextLink } from '../../main/storage/chain/chain.ts';
import { Signer } from '../../main/storage/chain/signer.ts';
import { BundleWriter } from '../../main/storage/export/bundle.ts';
import { unpackBundle } from '../../main/storage/export/unpack.ts';
import { hasWords, queryOf, textOf, wordsOf } from '../../main/storage/search/terms.ts';
import { ReinsError } from '../../shared/errors.ts';
import { tempFolder } from '../support/folders.ts';

// The shell analyser and the URIs have their properties beside their source. FUZZ=100 runs 100 times the cases.
const runs = (count: number) => ({ numRuns: count * Number(process.env.FUZZ ?? 1) });
const textFrom = (pieces: string[], maxLength = 12) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });

/** What `read` gives, or the code with which it refuses. Any other error fails the test. */
function outcomeOf(read) {
  try {
    return { value: read() };
  } catch (error) {
    if (!(error instanceof ReinsError)) throw error;
    return { code: error.code };
  }
}

describe('a policy file', () => {
  const GOOD =
    'rules:\n  - &a\n    effect: deny\n    action: tool/file/*\n    where: { path: "src/**" }\n  - { <<: *a, effect: ask }\n';
  const MARKS = [
    ...'[]{}:,-?*&!|>\'"#%\\~ \t\n\r\0\uFEFF',
    '*a',
    '<<: ',
    '---\n',
    '!!set ',
    '!!binary ',
    'null',
  ];

  test('G5 however it is spoiled, gives rules that compile or a problem on one of its lines', async () => {
    const edit = fc.tuple(fc.nat(GOOD.length), fc.nat(6), textFrom(MARKS, 3));
    await fc.assert(
      fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
        const text = edits.reduce(
          (all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut),
          GOOD,
        );
        const { rules = [], problem } = parsePolicy(text, 'policy.yaml');
        new RuleSet(rules);
        for (const { line } of problem ? [problem] : rules) {
          expect(line).toBeGreaterThanOrEqual(1);
          expect(line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
        }
      }),
      runs(200),
    );
  });

  test('G5 never drops a condition, and reads the same with a BOM and CRLF', async () => {
    const field = fc.constantFrom('path', 'PATH', 'cmd', 'host', '__proto__', 'constructor', 'nothing');
    const pattern = textFrom([...'a/.*?[]{}()\\!,~-^'], 6);
    await fc.assert(
      fc.property(
        fc.uniqueArray(fc.tuple(field, pattern), { maxLength: 2, selector: ([name]) => name }),
        (where) => {
          const conditions = where.map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join(', ');
          const text = `rules:\n  - effect: allow\n    action: "*"\n    where: { ${conditions} }\n`;
          const parsed = parsePolicy(text, 'policy.yaml');
          expect(parsePolicy(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'policy.yaml')).toEqual(parsed);
          if (parsed.problem) return;
          new RuleSet(parsed.rules);
          expect(Object.values(parsed.rules[0].where)).toEqual(where.map(([, value]) => value));
        },
      ),
      runs(150),
    );
  });

  test.each([
    ['nested without end', `rules: ${'['.repeat(20_000)}`],
    ['that holds itself', 'rules: &a [*a]'],
    [
      'whose aliases multiply',
      Array.from({ length: 30 }, (_, n) => `k${n}: &a${n} [${n ? `*a${n - 1}, *a${n - 1}` : 'x'}]`).join(
        '\n',
      ),
    ],
  ])('G8 %s is a problem', (_, text) => {
    expect(parsePolicy(text, 'policy.yaml')).toHaveProperty('problem');
  });
});

describe('apply_patch', () => {
  test('gives back the changes that were written, with LF or CRLF', async () => {
    const path = textFrom(['a', '/', '界', '*', 'b c'], 4).map((name) => `f${name}`);
    const lines = fc.array(textFrom(['a', ' ', '+', '-', '@@', 'EOF', '*** End Patch'], 3), { maxLength: 3 });
    const marked = (mark: string, texts: string[]) => texts.map((text) => `${mark}${text}\n`).join('');
    const change = fc.oneof(
      path.map((path) => [`*** Delete File: ${path}\n`, { path, delete: true }]),
      fc
        .tuple(path, lines)
        .map(([path, added]) => [
          `*** Add File: ${path}\n${marked('+', added)}`,
          { path, content: marked('', added) },
        ]),
      fc.tuple(path, path, lines, lines).map(([path, to, kept, gone]) => [
        `*** Update File: ${path}\n*** Move to: ${to}\n@@\n${marked(' ', kept)}${marked('-', gone)}+new\n`,
        {
          path,
          to,
          edits: [{ old_text: marked('', [...kept, ...gone]), new_text: marked('', [...kept, 'new']) }],
        },
      ]),
    );
    await fc.assert(
      fc.property(fc.array(change, { maxLength: 4 }), fc.constantFrom('\n', '\r\n'), (changes, ending) => {
        const patch = `*** Begin Patch\n${changes.map(([text]) => text).join('')}*** End Patch\n`;
        expect(parseApplyPatch(patch.replaceAll('\n', ending))).toEqual(changes.map(([, meant]) => meant));
      }),
      runs(150),
    );
  });

  test('G5 refuses a patch, or reports every file that it names', async () => {
    const header = fc
      .tuple(
        fc.constantFrom('', ' ', '\t'),
        fc.constantFrom('Add File', 'Update File', 'Delete File', 'Move to'),
        fc.constantFrom('a', 'b', 'c d', 'e\rf', 'g\u2028h'),
      )
      .map(([indent, kind, path]) => ({ line: `${indent}*** ${kind}: ${path}`, path }));
    const other = fc
      .constantFrom('', '@@', '+x', '-x', ' x', 'x', 'EOF', '*** End Patch')
      .map((line) => ({ line }));
    await fc.assert(
      fc.property(fc.array(fc.oneof(header, other), { maxLength: 6 }), (lines) => {
        const { value } = outcomeOf(() => parseApplyPatch(lines.map(({ line }) => line).join('\n')));
        if (value)
          expect(value.flatMap(({ path, to }) => (to ? [path, to] : path))).toEqual(
            lines.flatMap(({ path }) => path ?? []),
          );
      }),
      runs(300),
    );
  });
});

test('replaceText agrees with split and join, and keeps the line endings of the file', async () => {
  const PIECES = ['a', 'b', '\n', '$&', '😀', '😁'];
  await fc.assert(
    fc.property(
      textFrom(PIECES),
      textFrom(PIECES, 2).filter(Boolean),
      textFrom(PIECES, 3),
      fc.boolean(),
      fc.nat(),
      (text, old_text, new_text, replace_all, coins) => {
        const replaced = (within: string) =>
          outcomeOf(() => replaceText('f', within, { old_text, new_text, replace_all }));
        const first = text.indexOf(old_text);
        const ambiguous = !replace_all && first !== text.lastIndexOf(old_text);
        if (first < 0 || ambiguous)
          return void expect(replaced(text).code).toBe(ambiguous ? 'AMBIGUOUS_MATCH' : 'NO_MATCH');
        const expected = text.split(old_text).join(new_text);
        expect(replaced(text).value).toBe(expected);
        if (text.includes('\n'))
          expect(replaced(text.replaceAll('\n', '\r\n')).value).toBe(expected.replaceAll('\n', '\r\n'));
        const mixed = text.replaceAll('\n', (_, at) => ((coins >> at) & 1 ? '\r\n' : '\n'));
        expect(replaced(mixed).value.replaceAll('\r\n', '\n')).toBe(expected);
      },
    ),
    runs(200),
  );
});

describe('G5 a hook', () => {
  const FIELDS =
    'command file_path path content old_string new_string edits pattern url prompt dir_path notebook_path cwd';
  const value = fc.oneof(
    fc.constantFrom('a', '', '\0', '*** Delete File: a', { toString: 1 }),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const input = fc.dictionary(fc.constantFrom(...FIELDS.split(' ')), value, { size: 'max', maxKeys: 13 });

  test.each([
    ['claude-code', 'PreToolUse', 'Bash Read Write Edit MultiEdit NotebookEdit Grep WebFetch'],
    ['codex', 'PreToolUse', 'Bash apply_patch view_image'],
    ['gemini', 'BeforeTool', 'run_shell_command write_file replace glob web_fetch'],
    ['opencode', 'tool.execute.before', 'bash write edit apply_patch grep webfetch reins_x'],
    ['vscode', 'PreToolUse', 'run_in_terminal multi_replace_string_in_file fetch_webpage mcp_a_b'],
    ['cursor', 'preToolUse beforeShellExecution beforeMCPExecution', 'Shell Write Delete Grep MCP:x'],
  ])('of %s that is about to act gives an intent, or is refused', async (client, events, tools) => {
    const { hooks } = findClient(client);
    const surroundings = { isOwnTool: () => false, servers: () => [], env: {} };
    const payload = fc.record({
      hook_event_name: fc.constantFrom(...events.split(' ')),
      tool_name: fc.constantFrom(...tools.split(' '), 'mcp__a__b', '__proto__', 'constructor'),
      tool_input: fc.oneof(
        input,
        input,
        input.map((given) => JSON.stringify(given)),
      ),
      command: value,
    });
    const spoiled = fc.dictionary(
      fc.constantFrom('tool_name', 'tool_input', 'cwd', 'tool_response'),
      fc.option(value, { nil: undefined }),
      { maxKeys: 1 },
    );
    const session = {
      session_id: 's',
      tool_use_id: 'c',
      conversation_id: 's',
      cwd: '/w',
      workspace_roots: ['/w'],
    };
    await fc.assert(
      fc.property(payload, spoiled, (fields, changes) => {
        const sent = JSON.parse(JSON.stringify({ ...session, ...fields, ...changes }));
        const { value: event } = outcomeOf(() =>
          hooks.read(occasionOf(hooks, { payload: sent, env: {} }), surroundings),
        );
        if (event) expect(event).toMatchObject({ intent: { action: expect.any(String) } });
      }),
      runs(200),
    );
  });
});

test('a search finds in the index what it finds in the text, whatever is typed', async () => {
  const db = new Database(':memory:');
  db.exec("CREATE VIRTUAL TABLE words USING fts5(text, tokenize = 'trigram case_sensitive 1')");
  const text = textFrom(
    [...'aAb "\'*^:(-\\%\0\n界éİ😀', '\ud800', 'e\u0301', ' OR ', 'NEAR(', '\u{F0000}'],
    8,
  );
  await fc.assert(
    fc.property(text, text, text, fc.boolean(), (before, typed, after, present) => {
      fc.pre(wordsOf(typed).length > 0);
      const searched = textOf({ summary: present ? `${before} ${typed} ${after}` : before + after });
      db.prepare('REPLACE INTO words (rowid, text) VALUES (1, ?)').run(searched);
      const found = db.prepare('SELECT rowid FROM words WHERE words MATCH ?').get(queryOf([{ text: typed }]));
      expect(found !== undefined).toBe(present || hasWords(searched, typed));
    }),
    runs(200),
  );
  db.close();
});

test('a well-signed bundle of records that Reins never writes is refused with its cause', async () => {
  const signer = new Signer(randomBytes(32));
  const text = fc.oneof(fc.json({ maxDepth: 2 }), fc.string(), fc.constantFrom('', 'null', '{"type":'));
  await fc.assert(
    fc.asyncProperty(text, fc.option(text), async (record, content) => {
      const folder = tempFolder();
      let written = '';
      const bundle = new BundleWriter(
        (line) => (written += line),
        {
          complete: true,
          content: true,
          pruned_through: 0,
        },
        { entries: [] },
      );
      bundle.add({ seq: 1, link: nextLink(GENESIS.link, 1, record), record, content }, GENESIS.link);
      bundle.seal(signer);
      writeFileSync(join(folder, 'bundle'), written);
      await expect(unpackBundle(join(folder, 'bundle'), folder)).rejects.toBeInstanceOf(ReinsError);
    }),
    runs(8),
  );
});
