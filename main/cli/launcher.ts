#!/usr/bin/env node
// The `reins` command. It loads as little as it can, since clients start `reins hook` for every tool call.

/** SQLite's addon crashes on older ones. */
const OLDEST_NODE = 22;

async function launch(args: string[]): Promise<void> {
  // `--data-dir` may stand before the command.
  const at = args[0] === '--data-dir' ? 2 : Number(args[0]?.startsWith('--data-dir=') ?? 0);
  const rest = [...args.slice(at + 1), ...args.slice(0, at)];
  if (args[at] === 'shell' && args.includes('--')) return (await import('./shell')).shell(rest);
  if (args[at] === 'hook' && args.includes('--serve'))
    return (await import('./hook-server')).serveHooks(rest);
  if (args[at] === 'hook' && !args.includes('--help')) return (await import('./hook')).hook(rest);
  if (args[at] === 'mcp' && !args.includes('--help')) return (await import('./mcp')).mcp(rest);
  if (args[at] === 'native-host') return (await import('./native-host')).nativeHost(rest);
  if (parseInt(process.versions.node) < OLDEST_NODE && !process.versions.electron)
    return (await import('./hand-over')).handOver(__filename);

  if (process.env.REINS_HANDED_OVER) {
    // If the launcher is killed outright, so is the program that it stands for.
    process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
    process.channel?.unref();
  }
  await (await import('./program')).run(args);
}

void launch(process.argv.slice(2));
