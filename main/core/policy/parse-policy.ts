import { type ErrorCode, isNode, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { ACTION_NAMES, ACTIONS } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import { POWERS } from '../../../shared/part';
import { IN_PLAIN_WORDS } from '../../../shared/plain-words';
import type { RuleBody } from '../../../shared/rule-body';
import { MOST_REVIEWERS } from '../../../shared/team/requirements';
import { groupName } from '../../../shared/team/roster';
import { VERDICTS } from '../../../shared/trace';
import { faultyExample } from './examples';
import { compilePattern, literalOf } from './patterns';
import { refusedInRepository } from './repository-rules';
import { type FileRule, ruleId } from './rule';

export interface Problem {
  line: number;
  message: string;
}

/** `rules` is undefined for a file that holds no list: empty, all comments, or cut short. */
export type Parsed = { rules: FileRule[] | undefined } | { problem: Problem };

const YAML_FAULTS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'A tab cannot indent. Use spaces.',
  DUPLICATE_KEY: 'This field is there twice. Keep one.',
  MULTIPLE_DOCS: 'A second --- starts another document. Keep all the rules in one list.',
  MISSING_CHAR: 'A quote, bracket, comma, colon or dash is missing here.',
  BAD_INDENT: 'The indentation is off here, or a bracket above is not closed.',
  BAD_ALIAS: 'A value that starts with * needs quotes.',
  BAD_DQ_ESCAPE: 'A backslash needs single quotes around the value.',
};
const HARD_SPACE = 'This line has a non-breaking space, as text from a web page may. Type its spaces anew.';
const OTHER_YAML_FAULT =
  'This is not valid YAML. Check the indentation, and put quotes around a value that has punctuation.';

export const word = z.string().trim().min(1).max(2000);
const examples = z.array(word).max(100).optional();

/** Letter case in keys is forgiven. Two keys that differ only in case are left to be refused as unknown. */
function anyCase<S extends z.ZodType>(schema: S) {
  return z.preprocess((value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const entries = Object.entries(value).map(
      ([key, field]: [string, unknown]) => [key.toLowerCase(), field] as const,
    );
    return new Map(entries).size === entries.length ? Object.fromEntries(entries) : value;
  }, schema);
}

/** zod leaves `__proto__` out of a record, and a rule that lost a condition would match more. */
const conditions = z
  .unknown()
  .refine((where) => !Object.hasOwn(where ?? {}, '__proto__'), 'no action has a field "__proto__"')
  .pipe(z.record(z.string(), word));

const ifNoFields = (message: string) => ({
  error: ({ code }: { code: string }) => (code === 'invalid_type' ? message : undefined),
});

const reviewersSchema = z.strictObject(
  {
    group: word.toLowerCase().normalize().pipe(groupName).optional(),
    count: word
      .regex(/^\d+$/, 'must be a whole number')
      .transform(Number)
      .pipe(z.number().min(1).max(MOST_REVIEWERS))
      .default(1),
  },
  ifNoFields('must say how many, as in { group: platform, count: 2 }'),
);

const ruleSchema = z
  .strictObject(
    {
      effect: word.toLowerCase().pipe(z.enum(VERDICTS)),
      action: word.toLowerCase().transform((action) => action.replace(/^ponytail:\/\//, '')),
      where: anyCase(conditions).default({}),
      agent: word.optional(),
      workspace: word.regex(/^(\/|~)/, 'must be a full path').optional(),
      powers: z
        .array(word.toLowerCase().pipe(z.enum(POWERS)))
        .min(1)
        .optional(),
      reviewers: anyCase(reviewersSchema).optional(),
      why: z
        .string()
        .trim()
        .max(2000)
        .nullish()
        .transform((why) => why ?? undefined),
      match: examples,
      not_match: examples,
    },
    ifNoFields('A rule is a set of fields, such as effect: deny, each on a line of its own.'),
  )
  .superRefine(({ effect, action, where, powers, reviewers }, context) => {
    if (reviewers && effect !== 'ask')
      context.addIssue({ code: 'custom', path: ['reviewers'], message: 'need a rule whose effect is ask' });
    if (
      powers &&
      (effect !== 'allow' || !['cmd', 'path'].some((field) => literalOf(field, where[field] ?? '')))
    ) {
      context.addIssue({
        code: 'custom',
        path: ['powers'],
        message: 'need an allow rule that names a cmd or a path',
      });
    }
    // A misspelt deny would otherwise match nothing, silently.
    const actions = ACTION_NAMES.filter(compilePattern('action', action, false));
    const fields = new Set(actions.flatMap((name) => ACTIONS[name].where));
    if (actions.length === 0) {
      const message = `"${action}" matches no action. Known: ${ACTION_NAMES.join(', ')}`;
      context.addIssue({ code: 'custom', path: ['action'], message });
    }
    for (const field of Object.keys(where).filter((name) => !fields.has(name))) {
      const message = `${action} has no field "${field}". It has: ${[...fields].join(', ') || 'none'}`;
      context.addIssue({ code: 'custom', path: ['where', field], message });
    }
  });

/** A file of rules, which may have these fields besides. */
export const fileSchemaWith = <Shape extends z.ZodRawShape>(others: Shape) =>
  anyCase(
    z
      .strictObject(
        { rules: z.array(anyCase(ruleSchema)).max(10_000).nullish(), ...others },
        ifNoFields('The file must start with the line "rules:".'),
      )
      .nullable(),
  );

const fileSchema = fileSchemaWith({});

type LineOf = (path: PropertyKey[]) => number;

export function parsePolicy(text: string, source: string, owner: 'user' | 'repository' = 'user'): Parsed {
  const read = readFields(text, fileSchema);
  if ('problem' in read) return read;
  const rules = read.fields?.rules ? placed(read.fields.rules, source, read.lineOf) : undefined;
  const refused = owner === 'repository' ? refusedInRepository(rules ?? []) : undefined;
  const problem = refused ?? wrongExampleIn(rules ?? [], read.lineOf);
  return problem ? { problem } : { rules };
}

export function placed(bodies: RuleBody[], source: string, lineOf: LineOf): FileRule[] {
  return bodies.map((body, at) => ({ ...body, id: ruleId(body), source, line: lineOf(['rules', at]) }));
}

export function wrongExampleIn(rules: FileRule[], lineOf: LineOf): Problem | undefined {
  for (const [at, rule] of rules.entries()) {
    const wrong = faultyExample(rule);
    if (wrong)
      return {
        line: lineOf(['rules', at, wrong.list, wrong.index]),
        message: `${wrong.list}: ${wrong.message}`,
      };
  }
  return undefined;
}

export function readFields<Fields>(
  text: string,
  schema: z.ZodType<Fields>,
): { fields: Fields; lineOf: LineOf } | { problem: Problem } {
  const lines = new LineCounter();
  // Every value in a policy is text, so `cmd: true` and `agent: 007` mean what they say.
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    lineCounter: lines,
    prettyErrors: false,
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
  });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const { line } = lines.linePos(fault.pos[0]);
    const hasHardSpace = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]).includes('\u00A0');
    return {
      problem: { line, message: hasHardSpace ? HARD_SPACE : (YAML_FAULTS[fault.code] ?? OTHER_YAML_FAULT) },
    };
  }

  let data: unknown;
  try {
    data = document.toJS();
  } catch {
    let at = 0;
    visit(document, { Alias: (_, alias) => void (alias.resolve(document) || (at = alias.range?.[0] ?? 0)) });
    return {
      problem: {
        line: lines.linePos(at).line,
        message:
          'A value that starts with * needs quotes. Without them it is an alias, and this one cannot be used.',
      },
    };
  }

  const asWritten = (name?: PropertyKey) => Object.keys(data ?? {}).find((key) => key.toLowerCase() === name);
  const lineOf: LineOf = (path) => {
    const node = document.getIn(path.length > 0 ? [asWritten(path[0]), ...path.slice(1)] : [], true);
    if (isNode(node) && node.range) return lines.linePos(node.range[0]).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };

  const parsed = schema.safeParse(data, IN_PLAIN_WORDS);
  if (!parsed.success) {
    const { issues } = parsed.error;
    const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
    const path = [
      ...(issue?.path ?? []),
      ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
    ];
    const field = path.findLast((key) => typeof key === 'string');
    const isOfARule = path[0] === 'rules' && path.length === 2;
    const isOfAField = issue?.code !== 'unrecognized_keys' && path.length !== 0 && !isOfARule;
    const subject = isOfAField ? `${field}: ` : '';
    return { problem: { line: lineOf(path), message: `${subject}${issue?.message}` } };
  }
  return { fields: parsed.data, lineOf };
}

/** The rules in the text of the user's file, for an edit of it. */
export function rulesOrThrow(text: string): FileRule[] | undefined {
  const parsed = parsePolicy(text, 'policy.yaml');
  if ('rules' in parsed) return parsed.rules;
  throw new ReinsError(
    'INVALID_PARAMS',
    `Line ${parsed.problem.line} of policy.yaml: ${parsed.problem.message}`,
  );
}
