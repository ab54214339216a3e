import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { REINS } from './command.ts';

export type Agent = Awaited<ReturnType<typeof connect>>;

async function connect(transport, name: string) {
  const client = new Client({ name, version: '1.0.0' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  /** Calls a tool and gives its `structuredContent`. */
  const call = async (tool: string, args = {}, options = {}) =>
    (await client.callTool({ name: tool, arguments: args }, undefined, options)).structuredContent;
  /** Waits for the end of a call that returned `pending_approval` or `running`. */
  const outcome = ({ approval_id }) => call('approval_status', { approval_id, wait_s: 30 });
  return { client, transport, call, outcome };
}

/** The SDK's client, over Streamable HTTP. */
export function httpAgent(mcpUrl: string, token: string) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }), 'test-client');
}

/** The SDK's client, through the built `reins mcp`. */
export function stdioAgent({ dataDir, workspace, name = 'test-client', env = {}, wrapper = [] }) {
  const [command, ...args] = [...wrapper, process.execPath, REINS, 'mcp', '--data-dir', dataDir];
  return connect(new StdioClientTransport({ command, args, cwd: workspace, env }), name);
}
