import { resolve } from 'node:path';
import type { Block } from '../../../shared/preview';
import type { SimpleCommand } from '../../core/policy/shell/analysis';
import { programName } from '../../core/policy/shell/program-name';
import type { Git } from '../../platform/git';

const GLOBAL_WITH_VALUE = new Set(['-C', '-c', '--git-dir', '--work-tree', '--namespace', '--config-env']);
const PUSH_WITH_VALUE = new Set(['-o', '--push-option', '--repo', '--receive-pack', '--exec']);
/** Options that change neither where a push goes nor which branches it takes. */
const PLAIN_OPTION =
  /^(-[ufqvnd46]+|-o|--(push-option|force|force-with-lease|force-if-includes|delete|set-upstream|quiet|verbose|dry-run|porcelain|progress|atomic|no-verify)(=.*)?)$/;
/** Git takes any unambiguous start of a long option. */
const FORCE = /^(-[a-z46]*f|--force|--m)/;
const DELETE = /^(-[a-z46]*d|--de)/;
const MOST_COMMITS = 50;

interface Push {
  globals: string[];
  options: string[];
  operands: string[];
}

const isGit = (word: string) => programName(word) === 'git';

function parsePush({ argv, names, aliases }: SimpleCommand): Push | undefined {
  // Behind a wrapper, git starts one of the other spellings. In `echo git push` it starts none.
  const start = argv.findIndex(isGit);
  if (start < 0 || ![...names, ...aliases].some((name) => name.startsWith('git '))) return undefined;
  const words = argv.slice(start + 1);
  let at = 0;
  while (words[at]?.startsWith('-')) at += GLOBAL_WITH_VALUE.has(words[at] ?? '') ? 2 : 1;
  if (words[at] !== 'push') return undefined;
  const push: Push = { globals: words.slice(0, at), options: [], operands: [] };
  for (let word = words[++at]; word !== undefined; word = words[++at]) {
    (word.startsWith('-') ? push.options : push.operands).push(word);
    if (PUSH_WITH_VALUE.has(word)) at++;
  }
  return push;
}

export const isPush = (command: SimpleCommand) => parsePush(command) !== undefined;

export const runsGit = ({ argv }: SimpleCommand) => argv.some(isGit);

/** What the pushes in a line would send, from the repository alone: nothing is asked of the remote. */
export async function previewPushes(commands: SimpleCommand[], git: Git | undefined): Promise<Block[]> {
  const blocks: Block[] = [];
  for (const [at, command] of commands.entries()) {
    const push = parsePush(command);
    if (!push) continue;
    const before = commands.slice(0, at);
    const elsewhere = before.some(({ argv: [program = ''] }) => /^(cd|pushd|popd)$/.test(program));
    // A variable or a wrapper could point it at another repository.
    const plain = /^(timeout \w+ )?[\w/.-]*git /.test(command.names[0] ?? '');
    const described = git && !elsewhere && plain && (await describe(push, git).catch(() => undefined));
    blocks.push(
      ...(described || [warning('Reins cannot tell what this would push, or where. Read the command.')]),
    );
    if (
      push.options.some((option) => FORCE.test(option)) ||
      push.operands.some((word) => word.startsWith('+'))
    ) {
      blocks.push(FORCED);
    }
    if (before.some(({ unproven }) => unproven !== undefined)) {
      blocks.push(warning('The commands before the push may change what it sends, and where.'));
    }
  }
  return blocks;
}

const warning = (text: string): Block => ({ kind: 'warning', text });
const FORCED = warning('This is a force push. It can discard commits on the remote.');

async function describe({ globals, options, operands }: Push, git: Git): Promise<Block[] | undefined> {
  const onlyFolders = globals.every((word, at) => at % 2 === 1 || word === '-C');
  if (!onlyFolders || [...globals, ...operands].some((word) => /[$`*]/.test(word))) return undefined;
  const folder = resolve(git.folder, ...globals.filter((_, at) => at % 2 === 1));
  const ask = (...args: string[]) => git.text(['-C', folder, ...args], { okCodes: [1, 2] });
  const setting = (key: string) => ask('config', '--get-all', key);

  const current = await ask('symbolic-ref', '--quiet', '--short', 'HEAD');
  const [named, ...refspecs] = operands;
  const remote =
    named ??
    ((await setting(`branch.${current}.pushRemote`)) ||
      (await setting('remote.pushDefault')) ||
      (await setting(`branch.${current}.remote`)) ||
      'origin');
  const urls = await ask('remote', 'get-url', '--push', '--all', '--', remote);
  const shown = urls ? `${remote} (${urls.replaceAll('\n', ', ')})` : remote;
  const blocks: Block[] = [
    { kind: 'facts', rows: [['Remote', shown.replace(/(?<=https?:\/\/)[^/\s]*@/g, '')]] },
  ];

  const mode = await setting('push.default');
  const configured = await ask('config', '--get-regexp', String.raw`^remote\..*\.(push|mirror)$`);
  const further = options.filter((option) => !PLAIN_OPTION.test(option));
  if (configured) further.push(configured);
  if (mode === 'matching' && refspecs.length === 0) further.push('push.default matching');
  if (further.length > 0) {
    blocks.push(
      warning(`It may push more than is shown, elsewhere or by force, through: ${further.join(', ')}`),
    );
  }

  for (const refspec of refspecs.length > 0 ? refspecs : ['HEAD']) {
    const [source = '', target] = refspec.replace(/^\+/, '').split(':');
    const local = source === 'HEAD' ? current : source;
    const upstream = /^(upstream|tracking)$/.test(mode) ? await setting(`branch.${local}.merge`) : '';
    const branch = (target ?? (upstream || local)).replace(/^refs\/heads\//, '');
    if (source === '' || options.some((option) => DELETE.test(option))) {
      blocks.push(warning(`It deletes ${branch} on the remote.`));
      continue;
    }
    const commit = (name: string) =>
      ask('rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`);
    const [tip, known] = await Promise.all([commit(source), commit(`refs/remotes/${remote}/${branch}`)]);
    if (!tip) return undefined;
    const range = [tip, '--not', known || `--remotes=${remote}`, '--'];
    const [count, log, lost] = await Promise.all([
      ask('rev-list', '--count', ...range),
      ask('log', `--max-count=${MOST_COMMITS}`, '--format=%h %s', ...range),
      known ? ask('rev-list', '--count', known, '--not', tip, '--') : '0',
    ]);
    const rows: [string, string][] = [
      ['Branch', `${local || source} → ${branch}${known ? '' : ' (new)'}`],
      ['Tip', tip],
      ['Commits', Number(count) > MOST_COMMITS ? `${count}, of which ${MOST_COMMITS} are listed` : count],
    ];
    if (lost !== '0') rows.push(['Only on the remote', `${lost}, as last fetched`]);
    blocks.push({ kind: 'facts', rows });
    if (log) blocks.push({ kind: 'code', label: 'Commits', text: log });
  }
  return blocks;
}
