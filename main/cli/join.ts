import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { z } from 'zod';
import { invitationText } from '../../shared/console/team';
import { ReinsError } from '../../shared/errors';
import { jsonIn } from '../../shared/json';
import { connectLocally } from '../entries/local/local-client';
import { dataFolder } from '../platform/user-folders';
import { type GlobalOptions, parsedBy } from './options';
import { printable } from './terminal';

const replySchema = z.object({ ok: z.boolean(), message: z.string().default('') });

export function addJoin(program: Command): void {
  program
    .command('join')
    .description("ask to join a team's hub; you then approve it in Reins")
    .argument('<invitation>', "the link from the hub's Devices screen, in quotes", parsedBy(invitationText))
    .action((invitation: string, _, command: Command) => join(invitation, command.optsWithGlobals()));
}

async function join(invitation: string, { dataDir }: GlobalOptions): Promise<void> {
  const answer = await send(dataFolder(dataDir, process.env), invitation).catch(() => '');
  const reply = replySchema.safeParse(jsonIn(answer)).data;
  if (!reply)
    throw new ReinsError(
      'APP_NOT_RUNNING',
      'Reins is not running, or is an older version. Start it with `reins` or `reins serve`, then run this again.',
    );
  if (!reply.ok) throw new ReinsError('INVALID_PARAMS', printable(reply.message));
  console.log(
    'Reins now shows a card that says what joining means. This device joins once you approve it there.',
  );
}

async function send(folder: string, invitation: string): Promise<string> {
  const socket = connectLocally(folder, { speaks: 'join', client: 'reins join' });
  socket.write(`${JSON.stringify({ invitation })}\n`);
  return text(socket);
}
