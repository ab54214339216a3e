import { wordsOf } from '../../platform/command-line';
import type { ShellScript } from '../descriptor';

/** One word of shell, as Claude Code quotes it. */
const WORD = String.raw`(?:'[^']*'|"'"|[^\s'"\\]|\\.)+`;

const COMMAND = new RegExp(` && eval (${WORD})(?: < /dev/null)?( && pwd -P >\\| (${WORD}))$`);
const SNAPSHOT = new RegExp(`^source (${WORD}) `);

const unquoted = (word: string) => wordsOf(word)[0] ?? '';

/** Claude Code loads a snapshot of the user's shell, evaluates the command, and notes the folder that it ended in. */
export function readClaudeScript(script: string): ShellScript {
  const [, command, ending, cwdFile] = COMMAND.exec(script) ?? [];
  const snapshot = SNAPSHOT.exec(script)?.[1];
  if (command === undefined || ending === undefined || cwdFile === undefined)
    return { command: script, script, reads: [] };
  return {
    command: unquoted(command),
    script: script.slice(0, -ending.length),
    cwdFile: unquoted(cwdFile),
    reads: snapshot === undefined ? [] : [unquoted(snapshot)],
  };
}
