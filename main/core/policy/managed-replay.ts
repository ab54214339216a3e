import { LRUCache } from 'lru-cache';
import { type Verdict, VERDICTS } from '../../../shared/trace';
import { expandHome } from '../../platform/user-folders';
import { decide } from './decide';
import type { ManagedTerms } from './parse-managed';
import { escapePattern } from './patterns';
import type { Judged } from './replay';
import { type FileRule, isManaged } from './rule';
import { RuleSet } from './rule-set';

/** For a device that has not told its home folder. No path that is judged lies there. */
const UNKNOWN_HOME = '/(unknown home)';

const dependsOnDevice = ({ where, workspace }: FileRule) =>
  workspace !== undefined || where.path?.startsWith('~') === true;

/**
 * Judges other devices' traces as they would be under a managed policy, or under none. It follows no link on this
 * disk, and `~` is the device's `home`. The policy's allow rules are taken as accepted.
 */
export function judgeUnder(terms: ManagedTerms | undefined): (trace: Judged, home?: string) => Verdict {
  const all = terms?.rules ?? [];
  const common = new RuleSet(all.filter((rule) => !dependsOnDevice(rule)));
  const particular = all.filter(dependsOnDevice);
  const byPlace = new LRUCache<string, RuleSet>({ max: 1000 });
  // A device's own rules are not known here. Where one of them decided, one that matches anything stands for it.
  const standIns = VERDICTS.map(
    (effect) => new RuleSet([{ effect, action: '*', where: {}, id: '', source: 'the device', line: 0 }]),
  );

  return ({ parts, agent, mode = 'manual', workspace, verdict }, home = UNKNOWN_HOME) => {
    const place = JSON.stringify([home, workspace]);
    const local = byPlace.get(place) ?? new RuleSet(rulesAt(particular, home, workspace));
    byPlace.set(place, local);
    const own =
      verdict?.rule && !isManaged(verdict.rule) ? standIns[VERDICTS.indexOf(verdict.effect)] : undefined;
    return decide(parts, { agent, mode, managed: terms, rules: [common, local, ...(own ? [own] : [])] })
      .verdict;
  };
}

function rulesAt(rules: FileRule[], home: string, root: string | undefined): FileRule[] {
  const plain = (folder?: string) => folder?.replaceAll('\\', '/').replace(/(?<=.)\/+$/, '');
  const homePattern = escapePattern('path', plain(home) ?? home);
  return rules
    .filter(({ workspace }) => workspace === undefined || plain(expandHome(workspace, home)) === plain(root))
    .map(({ workspace, where: { path, ...where }, ...rule }) => ({
      ...rule,
      where: path === undefined ? where : { ...where, path: expandHome(path, homePattern) },
    }));
}
