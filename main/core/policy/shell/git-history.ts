import { Pace } from '../../../base/steps';
import { below } from '../../../platform/paths';
import type { SimpleCommand, Surroundings } from './analysis';

/** These pass whole lines on as they are, in which the masker still knows a secret. */
const KEEPS_LINES = /^(git|cat|sort|uniq|wc|echo|cd|pwd|ls|true|head|tail|[ef]?grep|rg)$/;
const CUTS_LINES =
  /^((head|tail) (.* )?(-\w*c|--bytes)|([ef]?grep|rg) (.* )?(-\w*[orM]|--only-matching|--replace|--max-columns)|git (.* )?grep( |$))/;

/**
 * G7: the diff of a secret file that was once committed is masked. That cannot be relied on once another program has
 * cut or encoded it, so such a line is proven only where no guarded file was ever committed.
 */
export async function doubtAlteredHistory(
  commands: SimpleCommand[],
  surroundings: Surroundings,
): Promise<void> {
  const printing = commands.filter(({ printsHistory, unproven }) => printsHistory && !unproven);
  const alters = ({ words }: SimpleCommand) =>
    words.length > 0 && (!KEEPS_LINES.test(words[0] ?? '') || CUTS_LINES.test(words.join(' ')));
  if (printing.length === 0 || !commands.some(alters)) return;
  const guarded = await new Pace().find(await surroundings.pastFiles(), (file) =>
    surroundings.isGuarded(file),
  );
  if (guarded === undefined) return;
  for (const command of printing)
    command.unproven = `It may print ${below(surroundings.root, guarded) ?? guarded}, a guarded file in git's history.`;
}
