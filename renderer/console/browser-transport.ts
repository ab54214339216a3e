import { fromFragment, isAddressFragment } from '../../shared/console/address';
import { CONSOLE_ROUTES, type ConsoleEvent, type Reply } from '../../shared/console/contract';
import type { Transport } from './connection';
import { goTo } from './navigation';

/** In sessionStorage, which is kept apart by port and by tab. A cookie is neither. */
const CREDENTIAL = 'reins.credential';
/** Where the tab was when a new link was pasted into it. */
const RETURN_TO = 'reins.return-to';
const RETRY_MS = 1000;

export function browserTransport(): Transport {
  return {
    call: (method, input) => post(CONSOLE_ROUTES.method(method), input),
    listen(onEvent, onConnection) {
      // A link pasted into this tab differs only in its fragment, which loads nothing by itself.
      addEventListener('hashchange', ({ oldURL }) => {
        if (!secretInLink()) return;
        sessionStorage.setItem(RETURN_TO, new URL(oldURL).hash);
        location.reload();
      });
      void stayConnected(onEvent, onConnection);
    },
  };
}

async function stayConnected(...[onEvent, onConnection]: Parameters<Transport['listen']>): Promise<void> {
  const linkRefused = (await redeemLink()) === 'refused';
  while (true) {
    try {
      const response = await fetch(CONSOLE_ROUTES.events, { headers: authorization() });
      if (response.status === 401) return onConnection(linkRefused ? 'link-used' : 'signed-out');
      if (response.ok && response.body) {
        onConnection('open');
        for await (const line of lines(response.body)) onEvent(JSON.parse(line) as ConsoleEvent);
      }
    } catch {
      // A stream that breaks is treated like one that ends.
    }
    onConnection('lost');
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

const secretInLink = () => (isAddressFragment(location.hash) ? '' : location.hash.slice(1));

async function redeemLink(): Promise<'absent' | 'accepted' | 'refused'> {
  const secret = secretInLink();
  if (!secret) return 'absent';
  goTo(fromFragment(sessionStorage.getItem(RETURN_TO) ?? ''), { replace: true });
  sessionStorage.removeItem(RETURN_TO);
  const reply = await post<{ credential: string }>(CONSOLE_ROUTES.login, { secret });
  if (!reply.ok) return 'refused';
  sessionStorage.setItem(CREDENTIAL, reply.value.credential);
  return 'accepted';
}

async function post<T>(route: string, body: unknown): Promise<Reply<T>> {
  try {
    const response = await fetch(route, {
      method: 'POST',
      headers: { ...authorization(), 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    return (await response.json()) as Reply<T>;
  } catch {
    return {
      ok: false,
      code: 'APP_NOT_RUNNING',
      message: 'Reins did not answer. Check that it is still running.',
    };
  }
}

function authorization(): Record<string, string> {
  const credential = sessionStorage.getItem(CREDENTIAL);
  return credential ? { authorization: `Bearer ${credential}` } : {};
}

async function* lines(body: NonNullable<Response['body']>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = (unfinished + chunk.value).split('\n');
    unfinished = parts.pop() ?? '';
    yield* parts.filter((line) => line.trim() !== '');
  }
}
