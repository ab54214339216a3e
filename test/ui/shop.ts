import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Page } from 'playwright-core';
import type { Result } from '../../shared/trace';
import { callConsole } from './launch.ts';

export const CART = `import { taxFor } from './tax';
import type { Cart } from './types';

/** The amount to charge, in cents. */
export function total(cart: Cart): number {
  const prices = cart.items.map((item) => item.price);
  const subtotal = prices.reduce((a, b) => a + b, 0);
  return subtotal + taxFor(subtotal, cart.region);
}

export const isEmpty = (cart: Cart) => cart.items.length === 0;
`;

/** A small git repository for an agent to work in. */
export function createShop(root: string) {
  const cart = join(root, 'src/cart.ts');
  mkdirSync(join(root, 'src'), { recursive: true });
  writeFileSync(cart, CART);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: root,
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
    });
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-qm', 'Start');
  return { root, cart, git, readCart: () => readFileSync(cart, 'utf8') };
}

/** Admits an agent to `root` and connects the MCP SDK's client as it. */
export async function admitAgent(page: Page, root: string, name = 'coder') {
  const { id } = await callConsole(page, 'trustWorkspace', { root });
  const { token } = await callConsole(page, 'createToken', { name, workspaceId: id });
  return connectAgent((await callConsole(page, 'status', {})).mcpUrl, token, name);
}

export async function connectAgent(mcpUrl: string, token: string, name: string) {
  const client = new Client({ name, version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
  return {
    close: () => client.close(),
    call(tool: string, args: Record<string, unknown>, options = {}): Promise<Result> {
      const result = client
        .callTool({ name: tool, arguments: args }, undefined, options)
        .then((reply) => reply.structuredContent as Result);
      // A request that is left waiting fails when the client closes, with nobody awaiting it.
      result.catch(() => {});
      return result;
    },
  };
}
