import type { Change } from './entries';
import { checkCodeOf, type Passkey } from './passkey';
import type { Teammate } from './roster';

/** What a change does to these people, as it would follow the name of the admin who signs it. */
export function describeChange(change: Change, people: readonly Teammate[]): string {
  const listed = (id: string) => people.find((person) => person.id === id);
  switch (change.kind) {
    case 'founded':
      return `founded ${change.name}`;
    case 'policy':
      return 'published a managed policy';
    case 'removed':
      return `removed ${listed(change.person)?.name ?? 'somebody who was not on the roster'}`;
    case 'person': {
      const { name, role, groups, passkeys, account } = change.person;
      const before = listed(change.person.id);
      if (before)
        return `changed ${before.name}: ${differences(before, change.person).join('; ') || 'nothing'}`;
      const means = [...passkeys.map(named), ...(account ? [`an account at ${account.issuer}`] : [])];
      const where = groups.length > 0 ? ` in ${groups.join(', ')}` : '';
      return `added ${name} as ${role}${where}, with ${means.join(' and ') || 'no way to sign in'}`;
    }
  }
}

const named = (passkey: Passkey) => `the passkey “${passkey.label}” (${checkCodeOf(passkey)})`;

function differences(before: Teammate, after: Teammate): string[] {
  const only = (one: string[], other: string[]) => one.filter((each) => !other.includes(each));
  const means = ({ passkeys, account }: Teammate) => [
    ...passkeys.map(named),
    ...(account ? [`the account ${account.subject} at ${account.issuer}`] : []),
  ];
  return [
    ...(before.name === after.name ? [] : [`now named ${after.name}`]),
    ...(before.role === after.role ? [] : [`now ${after.role}, was ${before.role}`]),
    ...only(after.groups, before.groups).map((group) => `joined ${group}`),
    ...only(before.groups, after.groups).map((group) => `left ${group}`),
    ...only(means(after), means(before)).map((each) => `added ${each}`),
    ...only(means(before), means(after)).map((each) => `removed ${each}`),
  ];
}
