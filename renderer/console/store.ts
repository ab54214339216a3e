import { create } from 'zustand';
import type { Address, ScreenName } from '../../shared/console/address';
import type { Status } from '../../shared/console/app';
import type { Card } from '../../shared/console/approvals';
import {
  CONTRACT,
  type Input,
  type MethodName,
  type Output,
  type Reply,
  type Topic,
} from '../../shared/console/contract';
import type { Role } from '../../shared/console/method';
import type { WorktreeView } from '../../shared/console/worktrees';
import type { Connection } from './connection';
import { goTo, useAddress } from './navigation';
import { transport } from './transport';

/** What more than one screen needs. It never holds a token (G7). */
interface ConsoleState {
  connection: Connection;
  /** On a hub it is absent until the hub has said who is signed in. */
  role?: Role;
  /** "Connect an agent" is open. It outlives the screen that opened it, since it may be showing a token. */
  connectingAgent: boolean;
  /** How many times each topic has changed. */
  revisions: Partial<Record<Topic, number>>;
  status?: Status;
  cards?: Card[];
  worktrees?: WorktreeView[];
  /** Why `status` could not be fetched. */
  failure?: string;
}

export const useConsole = create<ConsoleState>(() => ({
  connection: 'connecting',
  connectingAgent: false,
  revisions: {},
}));

/** Whether the person may call it here. A screen offers only what they may, and is drawn anew if their role changes. */
export function mayCall(method: MethodName): boolean {
  const { role } = useConsole.getState();
  return role ? CONTRACT[method].roles.includes(role) : method === 'hubStatus';
}

export const showScreen = (screen: ScreenName) => goTo({ screen });
export const setConnectingAgent = (connectingAgent: boolean) => useConsole.setState({ connectingAgent });

export function connect(): void {
  const set = useConsole.setState;
  watch('status', {}, true, (reply) => set(reply.ok ? { status: reply.value } : { failure: reply.message }));
  watch('approvals', {}, true, (reply) => reply.ok && set({ cards: reply.value }));
  watch('worktrees', {}, true, (reply) => reply.ok && set({ worktrees: reply.value }));
  transport.listen(
    (event) => {
      if (event.type === 'show') return goTo(event.to);
      if (event.type === 'suggest') return void goIfIdle(event.to);
      set(({ revisions }) => ({
        revisions: { ...revisions, [event.topic]: (revisions[event.topic] ?? 0) + 1 },
      }));
    },
    (connection) => set({ connection }),
  );
}

async function goIfIdle(to: Address): Promise<void> {
  const cards = await transport.call('approvals', {});
  const onApprovals = useAddress.getState().screen === 'approvals' && !document.querySelector('dialog[open]');
  if (onApprovals && cards.ok && cards.value.length === 0) goTo(to);
}

/** A busy agent changes a topic far more often than anyone can read. */
const REFETCH_GAP_MS = 100;
/** A slow answer is asked for less often, since agents' edits wait for history's thread, and a team shares one database. */
const SLOW_GAP = { times: 4, mostMs: 3000 };

/** Fetches now, after a reconnection and, if it is `live`, whenever one of the method's topics changes. Replies arrive in order. */
export function watch<M extends MethodName>(
  method: M,
  input: Input<M>,
  live: boolean,
  onReply: (reply: Reply<Output<M>>) => void,
): () => void {
  const topics: readonly Topic[] = live ? CONTRACT[method].topics : [];
  const stopped = new AbortController();
  let outdated = false;
  let fetching = false;

  async function refresh() {
    outdated = true;
    if (fetching) return;
    fetching = true;
    while (outdated && useConsole.getState().connection === 'open' && mayCall(method)) {
      outdated = false;
      const askedAt = performance.now();
      const reply = await transport.call(method, input);
      const slowGap = topics.some((topic) => topic === 'history' || topic === 'traces')
        ? Math.min((performance.now() - askedAt) * SLOW_GAP.times, SLOW_GAP.mostMs)
        : 0;
      if (stopped.signal.aborted) return;
      onReply(reply);
      await new Promise((resolve) => setTimeout(resolve, REFETCH_GAP_MS + slowGap));
    }
    fetching = false;
  }

  const unsubscribe = useConsole.subscribe((now, before) => {
    const changed = topics.some((topic) => now.revisions[topic] !== before.revisions[topic]);
    if (changed || now.connection !== before.connection || now.role !== before.role) void refresh();
  });
  void refresh();
  return () => {
    stopped.abort();
    unsubscribe();
  };
}
