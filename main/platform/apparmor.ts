import { basename, join } from 'node:path';
import { shellWords } from './command-line';
import { entriesIn, smallText } from './file-probes';
import { followLinks } from './paths';

const SYSTEM = {
  restriction: '/proc/sys/kernel/apparmor_restrict_unprivileged_userns',
  profiles: '/etc/apparmor.d',
};

/**
 * Ubuntu 24.04 and later give user namespaces only to programs that have an AppArmor profile, and both bubblewrap and
 * Electron need them. Where that is so and `program` has none, this says how to give it one.
 */
export function appArmorFix(program: string, { restriction, profiles } = SYSTEM): string | undefined {
  if (smallText(restriction)?.trim() !== '1') return undefined;
  // AppArmor reads a path as a pattern, even in quotes.
  const path = followLinks(program).replace(/["\\*?[\]{}^]/g, '\\$&');
  const isNamedIn = (text = '') => text.includes(`"${path}"`) || text.includes(` ${path} `);
  if (entriesIn(profiles).some(({ name }) => isNamedIn(smallText(join(profiles, name))))) return undefined;

  const name = `reins-${basename(program).replace(/\W/g, '-')}`;
  const lines = ['abi <abi/4.0>,', `profile ${name} "${path}" flags=(unconfined) {`, 'userns,', '}'];
  const file = shellWords([join(profiles, name)]);
  return `AppArmor keeps it from making user namespaces. Allow them with: printf '%s\\n' ${shellWords(lines)} | sudo tee ${file} && sudo apparmor_parser -r ${file}`;
}
