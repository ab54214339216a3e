import { expect } from 'vitest';

/** Acts as the reviewer through the console contract. `send` gives a `Reply`. */
export function personAt(send) {
  const api = async (method: string, input = {}) => {
    const reply = await send(method, input);
    if (!reply.ok) throw Object.assign(new Error(reply.message), { code: reply.code });
    return reply.value;
  };
  /** Waits for the oldest card. */
  const card = async () => {
    let cards;
    await expect.poll(async () => (cards = await api('approvals'))).not.toEqual([]);
    return cards[0];
  };
  const answer =
    (outcome: string) =>
    async (more = {}) => {
      const shown = await card();
      await api('decide', { id: shown.id, outcome, ...more });
      return shown;
    };
  const traces = async (input = {}) => (await api('traces', input)).traces;
  return { api, card, approve: answer('approved'), deny: answer('denied'), traces };
}

/** Trades a console link for a credential, as the browser does. */
export async function signIn(consoleUrl: string) {
  const { origin, hash } = new URL(consoleUrl);
  const post = async (path: string, body: unknown, headers = {}) =>
    (await fetch(origin + path, { method: 'POST', body: JSON.stringify(body), headers })).json();
  const login = await post('/console/login', { secret: hash.slice(1) });
  if (!login.ok) throw new Error(login.message);
  const authorization = `Bearer ${login.value.credential}`;
  return personAt((method, input) => post(`/console/api/${method}`, input, { authorization }));
}
