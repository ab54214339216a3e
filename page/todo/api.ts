/** Each tab signs in by itself, so the two accounts can be open side by side. */
const TOKEN_KEY = 'todo-sign-in';

export async function api<Answer>(method: 'GET' | 'POST', path: string, body?: object): Promise<Answer> {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { authorization: `Bearer ${sessionStorage.getItem(TOKEN_KEY)}` },
    body: body && JSON.stringify(body),
  });
  const answer = (await response.json()) as Answer & { message?: string };
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

export const hasSignedIn = () => sessionStorage.getItem(TOKEN_KEY) !== null;

export async function signIn(account: string): Promise<void> {
  sessionStorage.setItem(TOKEN_KEY, (await api<{ token: string }>('POST', `/sign-in/${account}`)).token);
}

export const signOut = () => sessionStorage.removeItem(TOKEN_KEY);
