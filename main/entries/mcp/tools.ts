import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { ACTION_NAMES, type ActionName, ACTIONS } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import { createIntent, type Intent, validate } from '../../../shared/intent';
import { parseUri } from '../../../shared/intent-uri';

/** What a tool call comes to. */
export type ToolCall = { intent: Intent } | { approvalId: string; waitS?: number };

interface Offer {
  definition: Tool;
  /** It is listed to those who can use this action. Absent for a tool that every agent has. */
  action?: ActionName;
  read(args: Record<string, unknown>): ToolCall;
}

const invokeArguments = z.strictObject({
  uri: z.string().describe('Such as ponytail://tool/file/read?path=README.md'),
});
const statusArguments = z.strictObject({
  approval_id: z.string().max(200),
  wait_s: z.number().min(0).optional().describe('How long to wait for the result, up to 50'),
});

const plingStatusArguments = z.strictObject({
  requestId: z.string().max(200),
  wait_s: statusArguments.shape.wait_s,
});

const OFFERS: Offer[] = [
  ...ACTION_NAMES.flatMap(offerOf),
  {
    definition: {
      name: 'ponytail_invoke',
      description: `Run any action by its intent URI. The actions and their parameters: ${ACTION_NAMES.filter(
        (action) => !ACTIONS[action].only,
      )
        .map(signatureOf)
        .join('; ')}.`,
      inputSchema: jsonSchemaOf(invokeArguments),
    },
    read: (args) => ({ intent: parseUri(validate(invokeArguments, args, 'ponytail_invoke').uri) }),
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
  const annotations = { readOnlyHint: effect === 'read' };
  return [
    {
      action,
      definition: { name: tool, description, inputSchema: jsonSchemaOf(schema), annotations },
      // Checked under the tool's own names first, so that an error names what the agent sent.
      read: (args) => ({
        intent: createIntent(action, renamed ? rename(validate(schema, args, tool), toParameter) : args),
      }),
    },
  ];
}

function rename<T>(fields: Record<string, T>, names: Map<string, string>): Record<string, T> {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [names.get(name) ?? name, value]));
}

function signatureOf(action: ActionName): string {
  return `${action} (${Object.keys(ACTIONS[action].params.shape).join(', ')})`;
}

function jsonSchemaOf(schema: z.ZodObject): Tool['inputSchema'] {
  const { $schema, ...json }: Record<string, unknown> = z.toJSONSchema(schema, { io: 'input' });
  return { ...json, type: 'object' };
}
