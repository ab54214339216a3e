import { ReinsError } from '../../../shared/errors';
import type { Analysis } from '../../core/policy/shell/analysis';

/**
 * G2: a repository chooses its own `.env` and an agent its own labels, so a "secret" could be a command for the
 * card to mask. A password may hold punctuation, but the masked line must be the same programs and arguments.
 */
export async function assertMasksHideNoCommand(
  real: string,
  masked: string,
  analysisOf: (line: string) => Promise<Analysis>,
): Promise<void> {
  const hides = (characters: RegExp) => real.split(characters).length !== masked.split(characters).length;
  if (real === masked || !hides(/[\s;&|<>()$`'"\\#]/)) return;
  // Within the script of another language, which Reins does not parse, this much could be a statement.
  const couldBeCode = hides(/[(`\n]/) || (hides(/\s/) && hides(/[;&|<>]/));
  const shapeOf = async (line: string) =>
    (await analysisOf(line)).commands.map(({ argv, files }) => `${argv.length}+${files.length}`).join();
  const neutral = masked.replace(/\[reins-masked:[\w.-]+\]/g, 'x');
  if (!couldBeCode && (await shapeOf(real)) === (await shapeOf(neutral))) return;
  throw new ReinsError(
    'SENSITIVE_CONTENT',
    'The command holds a secret with shell syntax in it, so it cannot be shown truthfully. Have it read the secret from a file.',
  );
}
