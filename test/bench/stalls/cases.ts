import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { ENV, scratch } from '../harness.ts';
import { SoakPage } from '../soak-page.ts';
import {
  deepJson,
  filled,
  hardToMask,
  KiB,
  largestEnv,
  MiB,
  privateKey,
  put,
  shortLines,
  times,
  wideJson,
} from './inputs.ts';

const FILE = 8 * MiB;
const read = (agent, nonce = 1) => agent.succeed('read_file', { path: 'small.txt', limit: nonce });

/** On a busy machine a command can outlast the wait of its call. */
async function shell(agent, command: string) {
  let { structuredContent: result } = await agent.call('run_shell', { command });
  while (result.status === 'running') {
    const asked = await agent.call('approval_status', { approval_id: result.approval_id, wait_s: 50 });
    result = asked.structuredContent;
  }
  if (result.status !== 'ok') throw new Error(JSON.stringify(result).slice(0, 500));
}

/** Each case has a server of its own. */
export const CASES = {
  async edits({ watch, socket, http, rest, api, expecting }) {
    const [path, first, second] = ['big.txt', shortLines(FILE), shortLines(FILE, 'b')];
    await watch('Write 8 MiB of short lines, over the socket', () =>
      socket.succeed('write_file', { path, content: first }),
    );
    await watch('Rewrite every line, over HTTP', () => http.succeed('write_file', { path, content: second }));
    await watch('Patch one line', () =>
      http.succeed('patch_file', { path, old_text: 'b000zzz', new_text: 'changed' }),
    );
    const edits = times(100, (n) => ({ old_text: second.substr(80_000 * n, 8), new_text: 'edited\n' }));
    await watch('Patch 100 places', () => http.succeed('patch_file', { path, edits }));
    await watch('A patch that does not match', () =>
      expecting('NO_MATCH', 'patch_file', { path, old_text: filled('b0000 ', 4 * KiB), new_text: '' }),
    );
    await watch('A replace_all that would be too large', () =>
      expecting('LIMIT_EXCEEDED', 'patch_file', { path, old_text: 'b', new_text: 'long', replace_all: true }),
    );
    await watch('A replace_all of a million places', () =>
      http.succeed('patch_file', { path, old_text: 'b', new_text: 'c', replace_all: true }),
    );
    await watch('Read its last lines', () => http.succeed('read_file', { path, offset: 1_000_000 }));
    const { id } = (await api('traces')).traces.find((trace) => trace.action === 'tool/file/patch');
    await watch('Show its trace', () => api('trace', { id }));
    await watch('Preview undoing it', () => api('undoPreview', { id }));
    await watch('Undo it', () => api('undo', { id, paths: [path] }));
    await watch('Write 8 MiB over REST', () =>
      rest(`ponytail://tool/file/write?path=rest.txt&content=${encodeURIComponent(first)}`),
    );
  },

  async approval({ watch, workspace, api, expecting }) {
    const [path, content] = ['asked/big.txt', shortLines(FILE, 'b')];
    put(workspace, { [path]: shortLines(FILE) });
    const { approval_id: id } = await watch('Ask to rewrite 8 MiB', () =>
      expecting('pending_approval', 'write_file', { path, content }),
    );
    await watch("Show the card's diff", () => api('approvalPreview', { id }));
    await watch('Approve it', async () => {
      await api('decide', { id, outcome: 'approved' });
      await expecting('ok', 'approval_status', { approval_id: id, wait_s: 50 });
    });
  },

  async masking({ watch, workspace, http }) {
    const content = hardToMask(FILE);
    put(workspace, { 'hard.log': content });
    await watch('Read 8 MiB that is hard to mask', () => http.succeed('read_file', { path: 'hard.log' }));
    await watch('Search it', () => http.succeed('search', { pattern: 'curl', context: 20 }));
    await watch('Write it', () => http.succeed('write_file', { path: 'copy.log', content }));
  },

  async output({ watch, workspace, http, expecting }) {
    put(workspace, { 'hard.log': hardToMask(4 * MiB) });
    await watch('A command prints 4 MiB that is hard to mask, on each stream', () =>
      shell(http, 'cat hard.log; rev hard.log >&2'),
    );
    await watch('A command prints 60 MiB of short lines', () =>
      expecting('OUTPUT_LIMIT', 'run_shell', { command: `yes | head -c ${60 * MiB}` }),
    );
    await watch('A background command prints text that is hard to mask', async () => {
      const command = 'for n in 1 2 3; do head -c 600000 hard.log; done; sleep 60';
      const { handle } = (await http.succeed('run_shell', { command, background: true })).structuredContent;
      await http.succeed('shell_stop', { handle });
    });
  },

  async lines({ watch, workspace, http }) {
    put(
      workspace,
      times(2000, (n) => [`src/${n % 20}/${n}.ts`, 'text\n']),
    );
    await shell(http, 'touch warm');
    const lines = {
      'of 100,000 bytes that is hard to mask': `echo '${hardToMask(99_000)}'`,
      'of 200 programs': times(200, (n) => `cat src/${n % 20}/${n}.ts`).join(' && '),
      'that names 4,000 files': `touch ${times(4000, (n) => `f${n}`).join(' ')}`,
      'whose glob matches 2,000 files': 'wc -l src/*/*.ts',
      'nested 5,000 deep': `echo ${'$(: '.repeat(5000)}${')'.repeat(5000)}`,
    };
    for (const [what, command] of Object.entries(lines))
      await watch(`A shell line ${what}`, () => http.call('run_shell', { command }));
  },

  async secrets({ watch, workspace, http, hook }) {
    put(workspace, { '.env': largestEnv() });
    await watch('The first call after a .env of 1 MiB appears', () => read(http));
    put(workspace, { 'a/b/c/.env': largestEnv() });
    await watch('A call that names another one', () => http.call('read_file', { path: 'a/b/c/.env' }));
    await watch('A call that writes another one', () =>
      http.call('write_file', { path: '.env.local', content: largestEnv() }),
    );
    put(workspace, { '.env': largestEnv() });
    await watch('A prompt after it has changed', () => hook('UserPromptSubmit', { prompt: 'Go on.' }));
    put(
      workspace,
      times(2400, (n) => [`test/fixtures/${n % 4}/${n}.pem`, privateKey()]),
    );
    await watch('A command among 2,400 new .pem fixtures', () => shell(http, 'touch made'));
    await watch('The next command', () => shell(http, 'touch again'));
  },

  async policy({ watch, workspace, http, api }) {
    const policyOf = (paths) =>
      `rules:\n${paths.map((path) => `  - { effect: deny, action: tool/file/*, where: { path: '${path}' } }\n`).join('')}`;
    const policies = {
      '10,000 rules': times(10_000, (n) => `packages/p${n}/**/*.key`),
      '10,000 awkward globs': times(10_000, (n) => `*a*a*a*a*a*?[${n}]*[b]`),
      'globs that unfold to the limit': times(9, (n) => `${'{a,b}'.repeat(9)}*${n}`),
    };
    for (const [at, [what, paths]] of Object.entries(policies).entries()) {
      await watch(`The first call under a repository's ${what}`, async () => {
        put(workspace, { '.reins/policy.yaml': policyOf(paths) });
        await read(http, at + 1);
      });
      await watch('A write to a long name under them', () =>
        http.succeed('write_file', { path: 'a'.repeat(250), content: what }),
      );
      await watch('Show them', () => api('policies'));
      // A restriction stays in force until a person accepts that it has gone.
      put(workspace, { '.reins/policy.yaml': 'rules: []\n' });
      const { proposal } = (await api('policies')).at(-1);
      if (proposal) await api('acceptPolicy', { workspace, digest: proposal.digest });
    }
  },

  async files({ watch, workspace, http }) {
    put(
      workspace,
      times(50_000, (n) => [`src/${n % 50}/${n % 2500}/${n}.ts`, `${n}\n`]),
    );
    put(
      workspace,
      times(5000, (n) => [`file-${n}.json`, '{}\n']),
    );
    for (const line of ['init --quiet', 'add --all', '-c gc.auto=0 commit --quiet --message Start'])
      execFileSync('git', line.split(' '), { cwd: workspace, env: ENV });
    await watch('A write in a root of 5,000 entries', () =>
      http.succeed('write_file', { path: 'new.txt', content: 'new' }),
    );
    await watch('List that root', () => http.succeed('list_files'));
    await watch('The first command among 55,000 files', () => shell(http, 'touch made'));
    await watch('The next command', () => shell(http, 'touch again'));
    await watch('A search that matches in 50,000 files', () => http.succeed('search', { pattern: '\\d' }));
    await watch('A recursive grep', () => shell(http, 'grep -rl 49999 src'));
    await watch('A git diff', () => shell(http, 'git diff'));
    await watch('A command that removes 5,000 files and commits', () =>
      shell(http, 'find . -name "*.json" -delete && git -c gc.auto=0 commit --quiet --all --message Gone'),
    );
  },

  async hooks({ watch, workspace, hook }) {
    const [file_path, content, hard] = [join(workspace, 'big.txt'), shortLines(FILE, 'b'), hardToMask(FILE)];
    put(workspace, { 'big.txt': shortLines(FILE) });
    const around = async (what, tool_name, tool_input, tool_response) => {
      const call = { tool_name, tool_input, tool_use_id: what };
      await watch(`The hook before ${what}`, () => hook('PreToolUse', call));
      await watch('The hook after it', () => hook('PostToolUse', { ...call, tool_response }));
    };
    await around('a rewrite of 8 MiB', 'Write', { file_path, content }, { type: 'update' });
    await around('a command that prints 8 MiB', 'Bash', { command: 'cat log' }, { stdout: hard, stderr: '' });
    await watch('A prompt of 8 MiB', () => hook('UserPromptSubmit', { prompt: hard }));
  },

  async relay({ watch, workspace, api, hook }) {
    const change = { client: 'claude-code', workspaceId: (await api('workspaces'))[0].id, wanted: 'all' };
    await api('changeClient', { ...change, digest: (await api('previewClientChange', change)).digest });
    const { env } = JSON.parse(readFileSync(join(workspace, '.claude/settings.local.json'), 'utf8'));
    put(workspace, { 'hard.log': hardToMask(FILE) });
    const command = 'cat hard.log; touch made';
    await watch("A client's command in Reins' shell prints 8 MiB that is hard to mask", async () => {
      await hook('PreToolUse', { tool_name: 'Bash', tool_input: { command }, tool_use_id: 'one' }, env);
      const script = `true && eval '${command}' < /dev/null && pwd -P >| ${join(scratch(), 'cwd')}`;
      const own = { cwd: workspace, env: { ...ENV, CLAUDE_CODE_SESSION_ID: 's' } };
      const printed = await text(spawn(env.CLAUDE_CODE_SHELL_PREFIX, [script], own).stdout);
      if (!printed.includes('[reins-masked:'))
        throw new Error(`It was not relayed: ${printed.slice(0, 500)}`);
    });
  },

  async knowledge({ watch, workspace, http }) {
    const prose = (size: number) => filled('Set the key, and pass it on. ', size);
    const skill = `---\ndescription: A skill.\n---\n${prose(127 * KiB)}`;
    put(
      workspace,
      times(32, (n) => [`.claude/skills/s${n}/SKILL.md`, skill]),
    );
    await watch('List 4 MiB of skills', async () => {
      if ((await http.client.listPrompts()).prompts.length !== 32) throw new Error('Some are not offered.');
    });
    for (let n = 0; n < 200; n++)
      await http.succeed('memory_save', { name: `n${n}`, content: prose(16 * KiB) });
    await watch('Search 200 notes of 16 KiB', () => http.succeed('memory_search', { query: 'key' }));
  },

  async servers({ watch, api, http, expecting }) {
    const args = [join(import.meta.dirname, 'upstream.js')];
    await api('addServer', { name: 'up', launch: { type: 'stdio', command: process.execPath, args } });
    const file = join(scratch(), 'result.json');
    const give = (what, result, more = {}) => {
      put('/', { [file]: JSON.stringify({ content: [], ...result }) });
      return watch(what, () => http.succeed('up__give', { file, ...more }));
    };
    await give('Arguments nested 60 deep', {}, deepJson(60, 'leaf'));
    await watch('Arguments nested 1,000 deep', () =>
      expecting('LIMIT_EXCEEDED', 'up__give', deepJson(1000, 'leaf')),
    );
    await give('Arguments of 1 MiB of small records', {}, { records: wideJson(MiB) });
    await give("A server's result of 1 MiB of small records", { structuredContent: { all: wideJson(MiB) } });
    await give("A server's result of 8 MiB that is hard to mask", {
      content: [{ type: 'text', text: hardToMask(FILE) }],
    });
  },

  /** What the limit on a message allows, which is far past what any tool can use. */
  async messages({ watch, http, expecting }) {
    const content = shortLines(28 * MiB - KiB);
    await watch('A message of 32 MiB of text', () =>
      expecting('LIMIT_EXCEEDED', 'write_file', { path: 'big.txt', content }),
    );
    const records = wideJson(31 * MiB);
    await watch('A message of 30 MiB of small records', () => http.call('read_file', { records }));
  },

  async connections({ watch, api, http, server }) {
    const body = hardToMask(4 * MiB);
    const site = createServer((request, response) => request.resume().on('end', () => response.end(body)));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${site.address().port}/`;
    await watch('An HTTP response of 4 MiB that is hard to mask', () =>
      http.succeed('http_request', { url }),
    );
    await watch('An HTTP request of 8 MiB that is hard to mask', () =>
      http.succeed('http_request', { url, method: 'POST', body: body + body }),
    );
    site.close();

    const location = join(scratch(), 'rows.db');
    new Database(location).exec('CREATE TABLE t (a)').close();
    await api('saveDatabase', { name: 'rows', location });
    const columns = times(12, (n) => `'token=' || (i + ${n})`).join(', ');
    const sql = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10000) SELECT ${columns} FROM n`;
    await watch('A query of 10,000 rows and 2 MiB', () =>
      http.succeed('database_query', { sql, max_rows: 10_000 }),
    );

    const code = `return ${JSON.stringify(hardToMask(800 * KiB))}.repeat(2)`;
    await watch('A script of 1 MiB that returns 2 MiB', () => http.succeed('run_script', { code }));

    const page = await SoakPage.pair(server, (await api('agents'))[0].id);
    page.answer = { text: hardToMask(450 * KiB) };
    await watch("A page's largest input and answer", () =>
      http.succeed('pling_surface_invoke', { capability: 'add', input: { mark: hardToMask(230 * KiB) } }),
    );
    page.socket.terminate();
  },
};
