import { connectPage, type IssuedSession, type ReinsPage } from '..';
import { api } from './api';
import { MAX_TITLE, type Me } from './model';
import type { TaskList } from './task-list';

/** All that the Todo app does for agents. */
export function offerToAgents(list: TaskList, { user, reinsUrl, approvals, issuesSessions }: Me): ReinsPage {
  const page = connectPage({
    title: 'Todo',
    user: user.id,
    reinsUrl,
    approvals,
    ...(issuesSessions && { session: () => api<IssuedSession>('POST', '/page-session') }),
    records: () => list.tasks.map(({ id, title, done }) => ({ id, label: title, fields: { done } })),
    state: () => ({ user: user.name, open: list.tasks.filter(({ done }) => !done).length }),
    feedback: () => (list.problem ? [{ message: list.problem, severity: 'error' }] : []),
  });

  page.action('add_task', {
    description: 'Add a task',
    effect: 'write',
    input: {
      type: 'object',
      properties: { title: { type: 'string', minLength: 1, maxLength: MAX_TITLE } },
      required: ['title'],
      additionalProperties: false,
    },
    run: ({ title }) => list.add(title),
  });
  page.recordAction('toggle', {
    description: 'Mark a task as done or not done',
    effect: 'write',
    run: ({ id }) => list.toggle(id),
  });
  page.recordAction('delete', {
    description: 'Delete a task',
    effect: 'destructive',
    run: ({ id }) => list.delete(id),
  });
  page.action('clear_completed', {
    description: 'Delete all tasks that are done',
    effect: 'destructive',
    run: list.clearCompleted,
  });
  return page;
}
