import { dirname, join } from 'node:path';
import { below } from '../../../platform/paths';
import { checkOperands } from './git-operands';
import { GIT_QUERIES, GLOBALS, LISTING, PLAIN_SETTINGS } from './git-queries';
import { smallText, statOf, type Argument } from './globs';
import { Options } from './options';
import type { Proof } from './proof';

const PLAIN_URL = /^\s*(push)?url = (git@[\w.-]+:|ssh:\/\/git@|https?:\/\/|\.{0,2}\/)[\w./:~-]+\s*$/;

export async function proveGit(all: Argument[], proof: Proof): Promise<void> {
  const args = [...all];
  let cwd: string | undefined = proof.cwd;
  while (cwd !== undefined && args[0]?.text.startsWith('-')) {
    const flag = proof.text(args.shift());
    if (flag === '--version' && all.length === 1) return;
    if (flag === '-C') cwd = proof.file(proof.text(args.shift()), 'name', { from: cwd });
    else if (!GLOBALS.test(flag)) return proof.doubt(`git is not known to be read-only with ${flag}.`);
  }
  if (cwd === undefined) return proof.doubt('git is not given a folder of the workspace.');
  checkRepository(cwd, proof);

  const first = proof.text(args[0]);
  if (first === 'config') return proveConfig(args.slice(1), proof);
  const length = GIT_QUERIES.has(`${first} ${args[1]?.text}`) ? 2 : 1;
  const name = length === 2 ? `${first} ${proof.text(args[1])}` : first;
  const query = first.includes(' ') ? undefined : GIT_QUERIES.get(name);
  if (!query) return proof.doubt(`git ${name} is not known to be read-only.`);
  const options = new Options(args.slice(length), query.flags);
  if (!proof.accepts(`git ${name}`, options)) return;

  if (options.values('--format', '--pretty', '--sort').some((format) => /%G|signature/.test(format))) {
    proof.doubt('Checking a signature runs another program.');
  }
  if (first === 'remote' && args.length > 1) checkRemotes(proof);
  if (query.operands === 'paths') return checkOperands(name, query, options, cwd, proof);
  if (options.operands.length > 0 && !(query.operands === 'patterns' && options.has(...LISTING))) {
    proof.doubt(`git ${name} with an operand may change the repository.`);
  }
}

/** Git was hardened against the configuration of the workspace's own repository, and no other. */
function checkRepository(cwd: string, proof: Proof): void {
  const { root } = proof.surroundings;
  for (let at = cwd; at !== root && below(root, at) !== undefined; at = dirname(at)) {
    if (statOf(join(at, '.git')) ?? statOf(join(at, 'HEAD'))) {
      proof.doubt(`${proof.shown(at)} is another repository.`);
    }
  }
  if (/^\s*(\[core\]\s*)?worktree\s*=/im.test(smallText(join(root, '.git/config')) ?? '')) {
    proof.doubt('The repository names another work tree.');
  }
}

function proveConfig(args: Argument[], proof: Proof): void {
  const words = args.map((arg) => proof.text(arg));
  const [key = '', ...rest] = words[0] === '--get' ? words.slice(1) : words;
  if (rest.length > 0 || !PLAIN_SETTINGS.test(key)) {
    proof.doubt('git config may change a setting or print a credential.');
  }
}

function checkRemotes(proof: Proof): void {
  const lines = smallText(join(proof.surroundings.root, '.git/config'))?.split('\n');
  const urls = lines?.filter((line) => /url\s*=|\[\s*(url|include)|worktreeconfig/i.test(line));
  if (!urls?.every((line) => PLAIN_URL.test(line))) proof.doubt("A remote's URL may hold a credential.");
}
