import { diffBlock } from '../../main/core/approvals/diff';
import { parseManaged } from '../../main/core/policy/parse-managed';
import type { PolicyVersion } from '../../shared/console/hub/policy';
import { jsonIn } from '../../shared/json';
import type { Block } from '../../shared/preview';
import { type Entry, entryBodySchema } from '../../shared/team/entries';
import type { ManagedPolicy } from '../../shared/team/team';

/** Every policy that a checked log has published, oldest first. */
export function versionsIn(entries: Entry[]): ManagedPolicy[] {
  const names = new Map<string, string>();
  const versions: ManagedPolicy[] = [];
  for (const { body } of entries) {
    const { change, at, by } = entryBodySchema.parse(jsonIn(body));
    if (change.kind === 'policy')
      versions.push({ version: versions.length + 1, text: change.text, at, by: names.get(by) ?? by });
    else if (change.kind !== 'removed') names.set(change.person.id, change.person.name);
  }
  return versions;
}

export function termsOf(policy: Pick<ManagedPolicy, 'text' | 'version'> | undefined) {
  const parsed = policy && parseManaged(policy.text, policy.version, { examples: false });
  return parsed && 'terms' in parsed ? parsed.terms : undefined;
}

export const policyDiff = (before: ManagedPolicy | undefined, text: string): Block =>
  diffBlock('managed policy', before && Buffer.from(before.text), Buffer.from(text));

export function viewOf(versions: ManagedPolicy[], version = versions.length): PolicyVersion | null {
  const policy = versions[version - 1];
  if (!policy) return null;
  const diff = policyDiff(versions[version - 2], policy.text);
  return { ...policy, latest: versions.length, diff, terms: termsOf(policy) };
}
