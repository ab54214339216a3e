import { ReinsError } from '../../shared/errors';
import { Redactor } from '../core/secrets/redactor';
import { Vault } from '../core/secrets/vault';
import { patchIn } from '../features/history/offline';
import { dataFolder } from '../platform/user-folders';
import { openScratchStore, readStore } from '../storage/database';
import { findKeychain } from '../storage/keychain';
import { loadKeys } from '../storage/keys';
import { SessionStore } from '../storage/session-store';
import { State } from '../storage/state';
import type { GlobalOptions } from './options';
import { printable } from './terminal';

export async function diff(
  options: GlobalOptions & { session?: string; trace?: string; root?: string },
): Promise<void> {
  const { session, trace, root, json } = options;
  if ((session === undefined) === (trace === undefined))
    throw new ReinsError(
      'INVALID_PARAMS',
      'Give either --session ID or --trace ID. `reins audit list --json` has both.',
    );
  const folder = dataFolder(options.dataDir, process.env);
  const store = readStore(folder);
  const isKnown = session !== undefined && new SessionStore(store).get(session) !== undefined;
  const keys = await loadKeys(new State(store), folder, findKeychain);
  store.close();

  const found = patchIn(folder, keys.derive('undo'), { session, trace, root });
  if (!found && !isKnown)
    throw new ReinsError(
      'NOT_FOUND',
      session === undefined ? `History holds no changes of ${trace}.` : `There is no session ${session}.`,
    );
  if (!found) console.error('History holds no changes of that session.');

  // G7: the credentials that Reins stores are masked too. The vault gets a copy of the state, with nothing to tidy up.
  const redactor = new Redactor(process.env);
  const state = new State(openScratchStore(folder));
  state.cell('secrets-left-over').clear();
  await new Vault(
    keys,
    state.cell('secret-names'),
    state.cell('secrets-left-over'),
    redactor,
    process.env,
  ).load();
  if (found) await redactor.files.in(found.root);
  const patch = redactor.maskFor(found?.root)(found?.patch ?? '');
  if (json) console.log(JSON.stringify({ root: found?.root, patch }));
  else process.stdout.write(process.stdout.isTTY ? patch.replace(/[^\t\n]+/g, printable) : patch);
}
