import { CONSOLE_ROUTES, type ConsoleEvent, type Reply } from '../../shared/console/contract';
import type { Transport } from './connection';

const CREDENTIAL = 'reins.credential';
const RETRY_MS = 1000;

export interface HttpTransport extends Transport {
  post<T>(route: string, body: unknown): Promise<Reply<T>>;
  credential(): string | null;
  keepCredential(credential: string | undefined): void;
  /** Another tab has changed it. */
  onOtherCredential(listener: () => void): void;
}

/** The console over HTTP. The credential is in `storage`, which is kept apart by port. A cookie is not. */
export function httpTransport(storage: () => Storage, whenSilent: string): HttpTransport {
  function authorization(): Record<string, string> {
    const credential = storage().getItem(CREDENTIAL);
    return credential ? { authorization: `Bearer ${credential}` } : {};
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
      return { ok: false, code: 'APP_NOT_RUNNING', message: whenSilent };
    }
  }

  async function stayConnected(...[onEvent, onConnection]: Parameters<Transport['listen']>): Promise<void> {
    while (true) {
      try {
        const response = await fetch(CONSOLE_ROUTES.events, { headers: authorization() });
        if (response.status === 401) return onConnection('signed-out');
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

  return {
    post,
    call: (method, input) => post(CONSOLE_ROUTES.method(method), input),
    listen: (...listeners) => void stayConnected(...listeners),
    credential: () => storage().getItem(CREDENTIAL),
    onOtherCredential: (listener) =>
      addEventListener('storage', ({ key }) => key === CREDENTIAL && listener()),
    keepCredential: (credential) =>
      credential ? storage().setItem(CREDENTIAL, credential) : storage().removeItem(CREDENTIAL),
  };
}

/** On a hub every tab shares one sign-in, so that a notice's link opens its card. */
export const hubTransport = httpTransport(
  () => localStorage,
  'The hub did not answer. Check your connection, and try again.',
);

async function* lines(body: NonNullable<Response['body']>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = (unfinished + chunk.value).split('\n');
    unfinished = parts.pop() ?? '';
    yield* parts.filter((line) => line.trim() !== '');
  }
}
