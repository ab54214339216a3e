import type { Command } from 'commander';
import { open } from './open';
import { withRunOptions } from './options';

export function addDemo(program: Command): void {
  withRunOptions(
    program.command('demo').description('open Reins with a scripted agent that asks for approval'),
  ).action((_, command: Command) => open(command.optsWithGlobals(), { demo: true }));
}
