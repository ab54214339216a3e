import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { ACTION_NAMES, type ActionName, ACTIONS } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import { createIntent, type Intent, validate } from '../../../shared/intent';
import { parseUri } from '../../../shared/intent-uri';

/** What a tool call comes to. */
export type ToolCall =
  | { intent: Intent; description?: string }
  | { approvalId: string; waitS?: number }
  | { remainder: string; offset: number };

interface Offer {
  definition: Tool;
  /** It is listed to those who can use this action. Absent for a tool that every agent has. */
  action?: ActionName;
  read(args: Record<string, unknown>): ToolCall;
}

/** A model pays for the tool list at every turn. These bounds are far from real use, and an error states each. */
const UNLISTED = [
  'additionalProperties',
  'minLength',
  'maxLength',
  'minItems',
  'minimum',
  'exclusiveMinimum',
  'maximum',
  'pattern',
  'propertyNames',
];

/** Why the agent does it. It is no parameter of the intent, so neither rules nor retries see it. */
const described = z.object({ description: z.string().optional() });

const invokeArguments = z.strictObject({
  uri: z.string().describe('Such as ponytail://tool/file/read?path=README.md'),
  ...described.shape,
});
const statusArguments = z.strictObject({
  approval_id: z.string().max(200),
  wait_s: z.number().min(0).optional().describe('How long to wait for the result, up to 50'),
});

const moreArguments = z.strictObject({ id: z.string().max(200), offset: z.int().min(0).optional() });

const plingStatusArguments = z.strictObject({
  requestId: z.string().max(200),
  wait_s: statusArguments.shape.wait_s,
});

const OFFERS: Offer[] = [
  ...ACTION_NAMES.flatMap(offerOf),
  {
    definition: {
      name: 'ponytail_invoke',
      description: `Run an action by its intent URI. These have no tool of their own: ${ACTION_NAMES.filter(
        (action) => !ACTIONS[action].only && !ACTIONS[action].tool,
      ).join(', ')}.`,
      inputSchema: jsonSchemaOf(invokeArguments),
    },
    read(args) {
      const { uri, description } = validate(invokeArguments, args, 'ponytail_invoke');
      return { intent: parseUri(uri), description };
    },
  },
  {
    definition: {
      name: 'approval_status',
      description:
        'Wait for the result of a call that returned pending_approval or running. It approves nothing.',
      inputSchema: jsonSchemaOf(statusArguments),
      annotations: { readOnlyHint: true },
    },
    read(args) {
      const { approval_id, wait_s } = validate(statusArguments, args, 'approval_status');
      return { approvalId: approval_id, waitS: wait_s };
    },
  },
  {
    definition: {
      name: 'read_more',
      description: 'Get what a long result left out.',
      inputSchema: jsonSchemaOf(moreArguments),
      annotations: { readOnlyHint: true },
    },
    read(args) {
      const { id, offset = 0 } = validate(moreArguments, args, 'read_more');
      return { remainder: id, offset };
    },
  },
  {
    action: 'surface/invoke',
    definition: {
      name: 'pling_surface_approval_status',
      description:
        'Get the state of a page call that was pending. It answers at once unless wait_s is given, and approves nothing.',
      inputSchema: jsonSchemaOf(plingStatusArguments),
      annotations: { readOnlyHint: true },
    },
    read(args) {
      const { requestId, wait_s = 0 } = validate(plingStatusArguments, args, 'pling_surface_approval_status');
      return { approvalId: requestId, waitS: wait_s };
    },
  },
];

export function listTools(
  usable: (action: ActionName) => boolean = (action) => !/^(surface|database|tool\/plan)\//.test(action),
): Tool[] {
  return OFFERS.filter(({ action }) => !action || usable(action)).map(({ definition }) => definition);
}

export const isReinsTool = (name: string) => OFFERS.some(({ definition }) => definition.name === name);

/** Unlisted tools are read like any other: the gate is what refuses them. */
export function readToolCall(name: string, args: Record<string, unknown>): ToolCall {
  const offer = OFFERS.find(({ definition }) => definition.name === name);
  if (!offer)
    throw new ReinsError(
      'UNKNOWN_TOOL',
      `There is no tool named ${name.slice(0, 200)}. List the tools again.`,
    );
  return offer.read(args);
}

function offerOf(action: ActionName): Offer[] {
  const { tool, description, effect, params, renamed } = ACTIONS[action];
  if (!tool) return [];
  const toParameter = new Map(Object.entries(renamed ?? {}));
  const toArgument = new Map([...toParameter].map(([argument, parameter]) => [parameter, argument]));
  const schema = z.strictObject(rename<z.ZodType>(params.shape, toArgument));
  const listed = effect !== 'read' || action === 'tool/script/run' ? schema.extend(described.shape) : schema;
  const hints = effect === 'read' && { annotations: { readOnlyHint: true } };
  return [
    {
      action,
      definition: { name: tool, description, inputSchema: jsonSchemaOf(listed), ...hints },
      // Every tool takes a description, since a model that gives one to some will give it to others.
      read: ({ description: why, ...args }) => ({
        ...(why !== undefined && validate(described, { description: why }, tool)),
        // Checked under the tool's own names first, so that an error names what the agent sent.
        intent: createIntent(action, rename(validate(schema, args, tool), toParameter)),
      }),
    },
  ];
}

function rename<T>(fields: Record<string, T>, names: Map<string, string>): Record<string, T> {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [names.get(name) ?? name, value]));
}

function jsonSchemaOf(schema: z.ZodObject): Tool['inputSchema'] {
  const { $schema, ...json }: Record<string, unknown> = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      for (const keyword of UNLISTED) Reflect.deleteProperty(jsonSchema, keyword);
    },
  });
  return { ...json, type: 'object' };
}
