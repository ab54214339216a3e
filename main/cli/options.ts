import { type Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { agentName } from '../../shared/console/sessions';
import { type Mode, MODES } from '../../shared/modes';
import { IN_PLAIN_WORDS } from '../../shared/plain-words';

export interface GlobalOptions {
  dataDir?: string;
  json?: boolean;
}

export interface RunOptions extends GlobalOptions {
  port?: number;
  workspace?: string;
  agent?: string[];
  mode?: Mode;
  dangerouslyAllowBypass?: boolean;
  hold: number;
  gatewayConfig?: string;
}

export function parsedBy<T>(schema: z.ZodType<T>): (value: string) => T {
  return (value) => {
    const parsed = schema.safeParse(value, IN_PLAIN_WORDS);
    if (!parsed.success) throw new InvalidArgumentError(`The value ${parsed.error.issues[0]?.message}.`);
    return parsed.data;
  };
}

export const portNumber = parsedBy(z.coerce.number().int().min(0).max(65535));

/** The options of every command that starts the control plane. */
export function withRunOptions(command: Command): Command {
  return command
    .option('--port <n>', 'the port on 127.0.0.1; 0 picks a free one', portNumber)
    .option('--workspace <dir>', 'trust this folder, and put the named agents in it')
    .option(
      '--agent <name>',
      'admit an agent and print its token (repeatable)',
      (name, names: string[] = []) => [...names, parsedBy(agentName)(name)],
    )
    .addOption(new Option('--mode <mode>', 'the mode in which sessions start').choices(MODES))
    .option('--dangerously-allow-bypass', 'make bypassPermissions available in this run')
    .option(
      '--hold <seconds>',
      'how long a call waits for a person',
      parsedBy(z.coerce.number().min(0).max(3600)),
      45,
    )
    .option('--gateway-config <file>', "Pling's tenants file; the admin token is SURFACE_ADMIN_TOKEN")
    .option('--json', 'print the addresses and tokens as one line of JSON')
    .hook('preAction', () => {
      const { mode, dangerouslyAllowBypass } = command.opts<RunOptions>();
      if (mode === 'bypassPermissions' && !dangerouslyAllowBypass) {
        command.error('error: --mode bypassPermissions needs --dangerously-allow-bypass');
      }
    });
}
