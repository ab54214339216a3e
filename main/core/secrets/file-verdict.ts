import { job } from '../../base/aside';
import { readableText } from '../../base/text';
import { isSecretPath } from '../policy/sensitive-paths';
import { formatsIn, holdingsOf, holdsTranslations, PRIVATE_KEY, type Secret } from './file-secrets';

/** `doubtful` is secret unless git tracks it: what is committed was meant to be shared. */
export type Verdict = 'secret' | 'doubtful' | 'plain';

interface Judged {
  verdict: Verdict;
  /** What the masker is to learn from it. */
  secrets: Secret[];
}

/** Names that harmless files have as often as secret ones, so that what they hold decides alone. */
const OFTEN_HARMLESS = /(^|\/)(auth\.(json|ya?ml|toml)|\.env\.(test|testing|ci|defaults))$|\.pem$/i;
/** Whatever these hold may be a secret, under any name and however it looks. */
const MADE_FOR_SECRETS = /(^|\/)\.env(\.prod\w*|.*\.local)?$|secret|credential|\.key$/i;
/** A key that is committed here is a sample, without which the tests would not run. */
const FIXTURES = /(^|\/)(tests?|specs?|testdata|_*fixtures_*|__tests__)\//i;

const isKey = ({ name }: Secret) => name === PRIVATE_KEY;

/** Whether a file is secret, by its name and its first bytes. */
export const JUDGE_FILE = job('judge a file', (name: string, bytes: Buffer, isWhole: boolean): Judged => {
  const text = readableText(bytes);
  return isSecretPath(name) ? judgeNamed(name, text, isWhole) : judgeUnnamed(name, text);
});

function judgeNamed(name: string, text: string, isWhole: boolean): Judged {
  const { secrets, harmless, onlySettings } = holdingsOf(name, text);
  if (harmless && isWhole && (OFTEN_HARMLESS.test(name) || holdsTranslations(name)))
    return { verdict: 'plain', secrets: [] };
  const isSample = FIXTURES.test(name) && secrets.length > 0 && secrets.every(isKey);
  const isClear = harmless && secrets.length === 0 && (onlySettings || !MADE_FOR_SECRETS.test(name));
  return { verdict: isWhole && (isSample || isClear) ? 'doubtful' : 'secret', secrets };
}

function judgeUnnamed(name: string, text: string): Judged {
  const secrets = formatsIn(text);
  if (secrets.some(isKey) && !FIXTURES.test(name)) return { verdict: 'secret', secrets };
  return { verdict: secrets.length > 0 ? 'doubtful' : 'plain', secrets };
}
