import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

interface Entry {
  id: number;
  parent: number;
  /** Its session where that can be read, since programs such as `timeout` make a group of their own. Otherwise its group. */
  leader: number;
}

/** The processes that a session's leader started, at any depth. The leader is first. */
export function familyOf(leader: number): number[] {
  const all = process.platform === 'linux' ? listFromProc() : listFromPs();
  const family = new Set([leader, ...all.filter((entry) => entry.leader === leader).map(({ id }) => id)]);
  // A set that grows while it is read gives its new members too.
  for (const member of family) for (const { id, parent } of all) if (parent === member) family.add(id);
  return [...family];
}

function listFromProc(): Entry[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => {
      try {
        const stat = readFileSync(`/proc/${name}/stat`, 'utf8');
        // The fields follow the program's name, which may itself hold spaces and brackets.
        const [, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return { id: Number(name), parent: Number(parent), leader: Number(session) };
      } catch {
        // The process has ended.
        return [];
      }
    });
}

function listFromPs(): Entry[] {
  const listing = execFileSync('/bin/ps', ['-axo', 'pid=,ppid=,pgid='], { encoding: 'utf8' });
  return [...listing.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, id, parent, group]) => ({
    id: Number(id),
    parent: Number(parent),
    leader: Number(group),
  }));
}
