import type { z } from 'zod';
import { type ErrorCode, ReinsError } from '../errors';
import type { Address } from './address';
import { appMethods } from './app';
import { approvalMethods } from './approvals';
import { clientMethods } from './clients';
import { databaseMethods, originMethods } from './connections';
import { trailMethods } from './hub/trail';
import { memoryMethods } from './memory';
import { messageMethods } from './messages';
import type { Role } from './method';
import { pageMethods } from './pages';
import { pauseMethods } from './pause';
import { ruleMethods } from './rules';
import { serverMethods } from './servers';
import { sessionPageMethods } from './session-page';
import { sessionMethods } from './sessions';
import { membershipMethods } from './team';
import { traceMethods } from './traces';
import { demoMethods } from './demo';
import { historyMethods } from './history';
import { deviceMethods } from './hub/devices';
import { noticeMethods } from './hub/notices';
import { peopleMethods } from './hub/people';
import { policyMethods } from './hub/policy';
import { shellMethods } from './shell';
import { workbenchMethods } from './workbench';
import { worktreeMethods } from './worktrees';

/** Everything that the interface can ask for. The bridge, IPC and the browser transport derive from it. */
export const CONTRACT = {
  ...appMethods,
  ...approvalMethods,
  ...clientMethods,
  ...databaseMethods,
  ...originMethods,
  ...membershipMethods,
  ...memoryMethods,
  ...messageMethods,
  ...pageMethods,
  ...pauseMethods,
  ...ruleMethods,
  ...serverMethods,
  ...sessionMethods,
  ...sessionPageMethods,
  ...traceMethods,
  ...demoMethods,
  ...historyMethods,
  ...shellMethods,
  ...workbenchMethods,
  ...worktreeMethods,
  ...trailMethods,
  ...noticeMethods,
  ...peopleMethods,
  ...policyMethods,
  ...deviceMethods,
};

export type MethodName = keyof typeof CONTRACT;
export type Input<M extends MethodName> = z.input<(typeof CONTRACT)[M]['input']>;
export type ParsedInput<M extends MethodName> = z.output<(typeof CONTRACT)[M]['input']>;
export type Output<M extends MethodName> = Exclude<(typeof CONTRACT)[M]['output'], undefined>;

export function isMethodName(name: string): name is MethodName {
  return Object.hasOwn(CONTRACT, name);
}

const methodsFor = (accepts: (role: Role) => boolean) =>
  Object.keys(CONTRACT)
    .filter(isMethodName)
    .filter((name) => CONTRACT[name].roles.some(accepts));

/** Those that a device answers. */
export const METHOD_NAMES = methodsFor((role) => role === 'owner');
export const HUB_METHOD_NAMES = methodsFor((role) => role !== 'owner');

/** Errors travel as values, since IPC would strip them of their code. */
export type Reply<T = unknown> = { ok: true; value: T } | { ok: false; code: ErrorCode; message: string };

export function valueOf<T>(reply: Reply<T>): T {
  if (!reply.ok) throw new ReinsError(reply.code, reply.message);
  return reply.value;
}

/** Names data that has changed and is worth fetching again. `tools` is what agents are listed over MCP. */
export type Topic = (typeof CONTRACT)[MethodName]['topics'][number] | 'tools';

export type ConsoleEvent =
  | { type: 'changed'; topic: Topic }
  /** The person asked for this place from outside the window: the tray or a notification. */
  | { type: 'show'; to: Address }
  /** Something has ended there. The interface goes to it only if the person is waiting at an empty Approvals. */
  | { type: 'suggest'; to: Address };

/** What the preload script exposes as `window.reins`, and what the browser transport imitates. */
export type Bridge = { [M in MethodName]: (input: Input<M>) => Promise<Reply<Output<M>>> } & {
  subscribe(listener: (event: ConsoleEvent) => void): () => void;
};

export const ipcChannel = (name: MethodName | 'event') => `reins:${name}`;

/**
 * The browser transport. `login` trades `{ secret }` from the link's fragment for `Reply<{ credential }>`.
 * The others take that credential as a bearer token: a method is a POST that answers with a `Reply`, and
 * `events` is a GET that streams one JSON `ConsoleEvent` a line.
 */
export const CONSOLE_ROUTES = {
  login: '/console/login',
  events: '/console/events',
  method: (name: string) => `/console/api/${name}`,
};
