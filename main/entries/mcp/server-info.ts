import { LATEST_PROTOCOL_VERSION, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { VERSION } from '../../../shared/version';

/** What a client learns on connecting. `reins mcp` answers with it too, whether or not the app is up. */
export const SERVER_INFO = { name: 'reins', title: 'Reins', version: VERSION };

const TOOLS_ONLY = { tools: { listChanged: true } };

export const SERVER_OPTIONS = {
  capabilities: { ...TOOLS_ONLY, prompts: { listChanged: true }, resources: { listChanged: true } },
  instructions:
    'Every call passes permission rules and may wait for a person. When a result is pending_approval or running, ' +
    'call the tool that its message names to get the outcome. When it is denied, follow the message rather than working around it. ' +
    'Where a tool takes a description, give your reason in one sentence: the person who decides reads it.',
};

/** By default it is a guest's, who is offered only tools. */
export function initializeResult(wanted: unknown, capabilities: object = TOOLS_ONLY): object {
  const protocolVersion =
    SUPPORTED_PROTOCOL_VERSIONS.find((version) => version === wanted) ?? LATEST_PROTOCOL_VERSION;
  return { protocolVersion, serverInfo: SERVER_INFO, ...SERVER_OPTIONS, capabilities };
}
