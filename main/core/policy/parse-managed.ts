import { z } from 'zod';
import type { Mode } from '../../../shared/modes';
import { fileSchemaWith, placed, type Problem, readFields, word, wrongExampleIn } from './parse-policy';
import { type FileRule, MANAGED } from './rule';

/** What one version of a team's managed policy says. */
export interface ManagedTerms {
  version: number;
  rules: FileRule[];
  forbiddenModes: Mode[];
  requireSandbox: boolean;
  /** Devices send diffs and output with their records. */
  sendContent: boolean;
}

/** A session in a forbidden mode goes to `manual`, so only the modes that are looser than that can be forbidden. */
const FORBIDDABLE = ['acceptEdits', 'auto', 'bypassPermissions'] as const;

const mode = word
  .transform((name) => FORBIDDABLE.find((known) => known.toLowerCase() === name.toLowerCase()) ?? name)
  .pipe(z.enum(FORBIDDABLE));
const flag = word
  .toLowerCase()
  .pipe(z.enum(['true', 'false']))
  .optional();

const managedSchema = fileSchemaWith({
  forbid_modes: z.array(mode).nullish(),
  require_sandbox: flag,
  send_content: flag,
});

/** A device leaves `examples` alone. They were checked where the policy was written, and may name that home folder. */
export function parseManaged(
  text: string,
  version: number,
  { examples = true } = {},
): { terms: ManagedTerms } | { problem: Problem } {
  const read = readFields(text, managedSchema);
  if ('problem' in read) return read;
  const { fields, lineOf } = read;
  const rules = placed(fields?.rules ?? [], `managed policy v${version}`, lineOf);
  const problem = examples ? wrongExampleIn(rules, lineOf) : undefined;
  if (problem) return { problem };
  return {
    terms: {
      version,
      rules: rules.map((rule) => ({ ...rule, id: `${MANAGED}-${rule.id}` })),
      forbiddenModes: [...new Set(fields?.forbid_modes)],
      requireSandbox: fields?.require_sandbox === 'true',
      sendContent: fields?.send_content === 'true',
    },
  };
}
