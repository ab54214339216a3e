// What Reins is measured against: `node baselines.ts mcp|http` serves one, and prints its address.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

const sessions = new Map();

const HANDLERS = {
  /** A bare SDK server with an echo tool, keeping sessions as Reins does. */
  async mcp(request, response) {
    let transport = sessions.get(request.headers['mcp-session-id']);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      const server = new McpServer({ name: 'echo', version: '1' });
      server.registerTool('echo', { inputSchema: { text: z.string() } }, ({ text }) => ({
        content: [{ type: 'text', text }],
      }));
      await server.connect(transport);
    }
    await transport.handleRequest(request, response);
  },

  /** A bare node:http server that reads the JSON and answers 202. */
  async http(request, response) {
    await json(request);
    response
      .writeHead(202, { 'content-type': 'application/json' })
      .end(JSON.stringify({ status: 'accepted', request_id: randomUUID() }));
  },

  /** Never answers. */
  slow() {},
};

const server = createServer(HANDLERS[process.argv[2]]).listen(0, '127.0.0.1');
await once(server, 'listening');
console.log(JSON.stringify({ baseUrl: `http://127.0.0.1:${server.address().port}` }));
