import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { shellWords } from './command-line';
import { followLinks } from './paths';

const RESTRICTION = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';

/**
 * Ubuntu 24.04 and later give user namespaces only to programs that have an AppArmor profile, and both bubblewrap and
 * Electron need them. Where that is so, this says how to give `program` one.
 */
export function appArmorFix(program: string, restriction = RESTRICTION): string | undefined {
  try {
    if (readFileSync(restriction, 'utf8').trim() !== '1') return undefined;
  } catch {
    // This system has no such limit.
    return undefined;
  }
  const name = `reins-${basename(program).replace(/\W/g, '-')}`;
  // AppArmor reads a path as a pattern, even in quotes.
  const path = followLinks(program).replace(/["\\*?[\]{}^]/g, '\\$&');
  const profile = `abi <abi/4.0>, profile ${name} "${path}" flags=(unconfined) { userns, }`;
  const file = `/etc/apparmor.d/${name}`;
  return `AppArmor keeps it from making user namespaces. Allow it with: printf '%s\\n' ${shellWords([profile])} | sudo tee ${file} && sudo apparmor_parser -r ${file}`;
}
