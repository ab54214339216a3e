import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { ACCOUNTS, MAX_TITLE, type Me, type Task } from './model';

const SCOPE = ['add_task', 'toggle@', 'delete@', 'clear_completed'];
const MAX_TASKS = 500;
const MAX_SIGN_INS = 100;

export interface TodoSettings {
  reinsUrl: string;
  approvals: Me['approvals'];
  /** With a gateway, this back end vouches for its users. Without one, the page pairs by itself. */
  gateway?: { url: string; adminToken: string; tenantId: string };
}

/** The Todo demo's API. It knows nothing of agents: whoever calls, a user reaches only their own tasks. */
export function todoApi({ reinsUrl, approvals, gateway }: TodoSettings) {
  const signedIn = new Map<string, Me['user']>();
  const lists = new Map<string, Task[]>();
  let lastId = 0;
  const newTask = (title: string): Task => ({ id: `t${++lastId}`, title, done: false });
  for (const { id, tasks } of ACCOUNTS) lists.set(id, tasks.map(newTask));

  const api = new Hono<{ Variables: { user: Me['user']; tasks: Task[] } }>();
  api.use(bodyLimit({ maxSize: 4096 }));

  // The accounts are fictional and have no passwords. A real app checks credentials here.
  api.post('/sign-in/:account', (c) => {
    const account = ACCOUNTS.find(({ id }) => id === c.req.param('account'));
    if (!account) return c.json({ message: 'There is no such account.' }, 404);
    const token = crypto.randomUUID();
    signedIn.set(token, { id: account.id, name: account.name });
    const [oldest = token] = signedIn.keys();
    if (signedIn.size > MAX_SIGN_INS) signedIn.delete(oldest);
    return c.json({ token });
  });

  api.use(async (c, next) => {
    const user = signedIn.get(c.req.header('authorization')?.replace('Bearer ', '') ?? '');
    if (!user) return c.json({ message: 'Sign in first.' }, 401);
    c.set('user', user);
    c.set('tasks', lists.get(user.id) ?? []);
    await next();
  });

  api.get('/me', (c) => c.json<Me>({ user: c.var.user, reinsUrl, approvals, issuesSessions: !!gateway }));
  api.get('/tasks', (c) => c.json(c.var.tasks));

  api.post('/tasks', async (c) => {
    const body = z
      .object({ title: z.string().trim().min(1).max(MAX_TITLE) })
      .safeParse(await c.req.json().catch(() => undefined));
    if (!body.success) return c.json({ message: `A title has 1 to ${MAX_TITLE} characters.` }, 400);
    if (c.var.tasks.length >= MAX_TASKS)
      return c.json({ message: 'The list is full. Delete a task first.' }, 409);
    const task = newTask(body.data.title);
    c.var.tasks.push(task);
    return c.json(task, 201);
  });

  api.post('/tasks/clear-completed', (c) => {
    const left = c.var.tasks.filter(({ done }) => !done);
    lists.set(c.var.user.id, left);
    return c.json({ cleared: c.var.tasks.length - left.length });
  });

  api.post('/tasks/:id/:change{toggle|delete}', (c) => {
    const { tasks } = c.var;
    const task = tasks.find(({ id }) => id === c.req.param('id'));
    if (!task) return c.json({ message: 'You have no such task.' }, 404);
    if (c.req.param('change') === 'toggle') task.done = !task.done;
    else tasks.splice(tasks.indexOf(task), 1);
    return c.json(task);
  });

  api.post('/page-session', async (c) => {
    if (!gateway) return c.json({ message: 'No gateway is configured.' }, 404);
    const response = await fetch(new URL('/v1/page-sessions', gateway.url), {
      method: 'POST',
      headers: { authorization: `Bearer ${gateway.adminToken}`, 'content-type': 'application/json' },
      body: JSON.stringify({ tenantId: gateway.tenantId, userId: c.var.user.id, scope: SCOPE }),
      redirect: 'error',
      signal: AbortSignal.timeout(10_000),
    }).catch(() => undefined);
    if (!response) return c.json({ message: 'The gateway does not answer.' }, 502);
    if (!response.ok) return c.json({ message: `The gateway refused a session (${response.status}).` }, 502);
    return c.body(await response.text(), 201, { 'content-type': 'application/json' });
  });
  return api;
}
