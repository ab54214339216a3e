import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Clock } from '../../../shared/clock';
import { DAY, MINUTE, SECOND } from '../../../shared/limits';
import { sha256 } from '../../base/digest';
import { fromJsonText } from '../../clients/hooks/tools';
import { findClient } from '../../clients/registry';
import { loadConfig } from '../../clients/settings/config-file';
import { valueAt } from '../../clients/settings/format';
import { awaitedFolder, supportFolder } from '../../clients/support-folder';
import { followLinks } from '../../platform/paths';

/** A command that the client has started may reach the shell after its turn has ended. */
const GRACE_MS = 5 * SECOND;
/** No turn waits for a command in the background, and on a busy machine the shell is slow to start. */
const BACKGROUND_GRACE_MS = MINUTE;
/** A client that was killed never ends its turn. */
const LONGEST_WAIT_MS = 7 * DAY;

const awaitedSchema = z.object({
  /** The id of the call that allowed it. */
  id: z.string(),
  conversation: z.string(),
  /** The client's own id for the call. */
  callId: z.string().optional(),
  subagent: z.string().optional(),
  workspace: z.string(),
  /** A digest, since a command may hold a secret. */
  command: z.string(),
  background: z.boolean().optional(),
  /** What came may have been the user's identical command, so it is still looked for until the client reports. */
  hasArrived: z.boolean().optional(),
  at: z.number(),
});
export type Awaited = z.output<typeof awaitedSchema>;

/**
 * The commands that were allowed because Reins' shell would confine them, and that may yet reach it. They are
 * files, so that the shell can tell them from the user's own commands when Reins has stopped meanwhile (G4).
 */
export class AwaitedCommands {
  private readonly timers = new Set<() => void>();

  constructor(
    private readonly dataFolder: string,
    private readonly clock: Clock,
  ) {}

  /** Whether `program` is Reins' shell for this client, is still what its settings name, and will reach Reins. */
  isOurShell(client: string, program: string | undefined, root: string, env: NodeJS.ProcessEnv): boolean {
    const { shell } = findClient(client) ?? {};
    if (!program || !shell || !('setting' in shell)) return false;
    try {
      accessSync(program, constants.X_OK);
      const settings = [{ root, env }, { env }].map((place) => shell.setting(place, program));
      return (
        followLinks(dirname(program)) === followLinks(supportFolder(this.dataFolder, client)) &&
        settings.some(({ file, key }) => valueAt(loadConfig(file), key) === program) &&
        !shell.isCutOff?.({ root, env })
      );
    } catch {
      // The command is then judged as one that the client runs with all of its access.
      return false;
    }
  }

  add(client: string, command: Omit<Awaited, 'at'>): void {
    const file = this.fileOf(client, command);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify({ ...command, at: this.clock.now() }));
  }

  /** Oldest first. */
  of(client: string): Awaited[] {
    const folder = awaitedFolder(this.dataFolder, client);
    const found = (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
      const { data } = awaitedSchema.safeParse(fromJsonText(readFileSync(join(folder, name), 'utf8')));
      if (data && this.clock.now() - data.at < LONGEST_WAIT_MS) return data;
      rmSync(join(folder, name));
      return [];
    });
    return found.sort((a, b) => a.at - b.at);
  }

  /** The client has reported on this call. One in the background is reported before it arrives, and stays. */
  settle(client: string, conversation: string, callId: string | undefined): void {
    for (const command of this.of(client))
      if (command.hasArrived && command.conversation === conversation && command.callId === callId)
        this.remove(client, command);
  }

  /** The client will not run these any more. */
  giveUp(client: string, isOver: (command: Awaited) => boolean): void {
    for (const command of this.of(client).filter(isOver)) {
      const graceMs = command.background && !command.hasArrived ? BACKGROUND_GRACE_MS : GRACE_MS;
      const cancel = this.clock.after(graceMs, () => {
        this.timers.delete(cancel);
        this.remove(client, command);
      });
      this.timers.add(cancel);
    }
  }

  close(): void {
    for (const cancel of this.timers) cancel();
  }

  private remove(client: string, command: Awaited): void {
    rmSync(this.fileOf(client, command), { force: true });
  }

  private fileOf(client: string, { conversation, id }: Pick<Awaited, 'conversation' | 'id'>): string {
    return join(awaitedFolder(this.dataFolder, client), `${sha256(conversation)}.${id}`);
  }
}
