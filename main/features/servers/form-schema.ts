import type { ElicitRequestFormParams } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Answers, FormField } from '../../../shared/console/approvals';
import { ReinsError } from '../../../shared/errors';
import { IN_PLAIN_WORDS } from '../../../shared/plain-words';

type Schema = ElicitRequestFormParams['requestedSchema'];
type Property = Schema['properties'][string];

const FORMATS = {
  email: z.email('must be an email address'),
  uri: z.url(),
  date: z.iso.date(),
  'date-time': z.iso.datetime({ offset: true }),
};

/** The form for the flat kind of JSON Schema in which a server asks. */
export function fieldsOf({ properties, required = [] }: Schema): FormField[] {
  return Object.entries(properties).map(([name, property]) => {
    const options = optionsOf(property);
    const kinds = {
      string: options ? 'one' : 'text',
      number: 'number',
      integer: 'number',
      boolean: 'yes-no',
      array: 'several',
    } as const;
    const { title = name, description: hint, default: initial } = property;
    return {
      name,
      label: title,
      hint,
      kind: kinds[property.type],
      options,
      required: required.includes(name),
      initial,
    };
  });
}

/** Throws a sentence about the first field that is wrong. */
export function checkAnswers({ properties, required = [] }: Schema, answers: Answers): void {
  const unknown = Object.keys(answers).find((name) => !Object.hasOwn(properties, name));
  if (unknown !== undefined) throw new ReinsError('INVALID_PARAMS', `The server did not ask for ${unknown}.`);
  for (const [name, property] of Object.entries(properties)) {
    if (!Object.hasOwn(answers, name) && !required.includes(name)) continue;
    const [issue] = validatorOf(property).safeParse(answers[name], IN_PLAIN_WORDS).error?.issues ?? [];
    if (issue)
      throw new ReinsError(
        'INVALID_PARAMS',
        `${property.title ?? name} ${answers[name] === undefined ? 'is missing' : issue.message}.`,
      );
  }
}

function optionsOf(property: Property): FormField['options'] {
  const choices = property.type === 'array' ? property.items : property;
  const names = z.object({ enumNames: z.array(z.string()) }).safeParse(choices).data?.enumNames;
  if ('enum' in choices) return choices.enum.map((value, at) => ({ value, label: names?.[at] ?? value }));
  const titled = 'oneOf' in choices ? choices.oneOf : 'anyOf' in choices ? choices.anyOf : undefined;
  return titled?.map(({ const: value, title }) => ({ value, label: title }));
}

function validatorOf(property: Property): z.ZodType {
  const options = optionsOf(property);
  const choice = z.enum(options?.map(({ value }) => value) ?? []);
  switch (property.type) {
    case 'boolean':
      return z.boolean();
    case 'array':
      return z
        .array(choice)
        .min(property.minItems ?? 0)
        .max(property.maxItems ?? Infinity);
    case 'string': {
      if (options) return choice;
      const {
        format,
        minLength = 0,
        maxLength = Infinity,
      }: Partial<Extract<Property, { format?: string }>> = property;
      return (format ? FORMATS[format] : z.string()).check(z.minLength(minLength), z.maxLength(maxLength));
    }
    default:
      return (property.type === 'integer' ? z.int() : z.number())
        .min(property.minimum ?? -Infinity)
        .max(property.maximum ?? Infinity);
  }
}
