import { SoftwarePasskey } from '../../../hub/demo/software-passkey.ts';
import { randomId } from '../../../main/base/digest.ts';
import { BEFORE_FOUNDING, draftEntry } from '../../../shared/team/entries.ts';
import { follow } from '../../../shared/team/team.ts';

/** A person with a passkey. `listed` is what the roster says of them. */
export function someone(origin, name, role, groups = []) {
  const key = new SoftwarePasskey(origin);
  const listed = { id: randomId(), name, role, groups, passkeys: [key.passkey] };
  return { id: listed.id, key, listed };
}

export function signedEntry(head, by, change) {
  const statement = draftEntry(head, by.id, change, Date.now());
  return { body: statement.text, assertion: by.key.sign(statement) };
}

/** A team's log, with no hub. */
export async function foundLog(origin = 'https://hub.example', hubKey = 'a'.repeat(64)) {
  const admin = someone(origin, 'Admin', 'admin');
  const log = {
    admin,
    entries: [],
    team: undefined,
    async append(change, by = admin) {
      const entry = signedEntry(log.team?.head ?? BEFORE_FOUNDING, by, change);
      log.team = await follow(log.team, entry);
      log.entries.push(entry);
      return entry;
    },
    async add(name, role, groups) {
      const person = someone(origin, name, role, groups);
      await log.append({ kind: 'person', person: person.listed });
      return person;
    },
  };
  await log.append({ kind: 'founded', name: 'Example', origin, hub_key: hubKey, person: admin.listed });
  return log;
}
