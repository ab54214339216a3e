import { Command, CommanderError } from 'commander';
import { toReinsError } from '../../shared/errors';
import { VERSION } from '../../shared/version';
import { HOOK_CLIENT_IDS } from '../clients/registry';
import { addAudit } from './audit';
import { addCheck } from './check';
import { addConfig } from './config';
import { addConnect } from './connect';
import { addDemo } from './demo';
import { addDoctor } from './doctor';
import { addHub } from './hub';
import { addJoin } from './join';
import { addOpen } from './open';
import { addServe } from './serve';

const EXIT = { failed: 1, usage: 2 };

export async function run(args: string[]): Promise<void> {
  const program = new Command('reins')
    .description('One gate for what AI agents do. With no command, it opens the desktop app.')
    .version(VERSION)
    .option('--data-dir <dir>', 'the data folder (or REINS_DATA_DIR)')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Run with --help for usage.')
    .exitOverride();
  for (const add of [
    addOpen,
    addServe,
    addDemo,
    addConnect,
    addJoin,
    addCheck,
    addAudit,
    addDoctor,
    addConfig,
    addHub,
  ])
    add(program);

  // The launcher runs these two itself, so only their help is here.
  program
    .command('hook <client>')
    .description(
      `put a client's own tools through the gate: ${HOOK_CLIENT_IDS.slice(0, -1).join(', ')} or ${HOOK_CLIENT_IDS.at(-1)}`,
    )
    .option('--workspace <dir>', "the folder to work in (default: the client's)")
    .option('--timeout <seconds>', 'how long the client waits for this hook')
    .option('--event <name>', 'the event, for a client whose payload does not name it')
    .option(
      '--project <dir>',
      'a connected project, whose subfolders and worktrees belong to it (repeatable)',
    )
    .option('--only', 'leave calls from outside those projects alone')
    .option('--serve', 'stay running, and answer hooks as an MCP server');
  program
    .command('mcp')
    .description('the stdio MCP server that clients are configured with')
    .option('--workspace <dir>', 'the folder to work in (default: the current one)')
    .option('--client <name>', 'the name to be admitted under (default: the one that the client gives)');

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
    } else {
      console.error(`reins: ${toReinsError(error).message}`);
      process.exitCode = EXIT.failed;
    }
  }
}
