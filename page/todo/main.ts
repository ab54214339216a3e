import { offerToAgents } from './agent-access';
import { api, hasSignedIn, signIn, signOut } from './api';
import { ACCOUNTS, type Me, type Task } from './model';
import { TaskList } from './task-list';

function find<Found extends Element>(kind: new () => Found, selector: string, within: ParentNode = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page has no ${selector}.`);
  return found;
}
const part = (selector: string) => find(HTMLElement, selector);

/** The list shows its own failures. */
const attempt = (change: Promise<unknown>) => void change.catch(() => {});

function showSignIn(): void {
  for (const { id, name } of ACCOUNTS) {
    const button = part('#accounts').appendChild(document.createElement('button'));
    button.textContent = `Sign in as ${name}`;
    button.onclick = () => void signIn(id).then(() => location.reload());
  }
  part('#sign-in').hidden = false;
}

function row({ id, title, done }: Task, list: TaskList): Node {
  const item = document.importNode(find(HTMLTemplateElement, '#task').content, true);
  find(HTMLElement, 'span', item).textContent = title;
  const box = find(HTMLInputElement, 'input', item);
  box.id = `done-${id}`;
  box.checked = done;
  box.onchange = () => attempt(list.toggle(id));
  const remove = find(HTMLButtonElement, 'button', item);
  remove.ariaLabel = `Delete ${title}`;
  remove.onclick = () => attempt(list.delete(id));
  return item;
}

function draw(list: TaskList): void {
  const focused = document.activeElement?.id;
  const open = list.tasks.filter(({ done }) => !done).length;
  part('#tasks').replaceChildren(...list.tasks.map((task) => row(task, list)));
  part('#count').textContent = list.tasks.length > 0 ? `${open} to do` : 'No tasks yet. Add one above.';
  part('#clear').hidden = open === list.tasks.length;
  part('#problem').textContent = list.problem;
  if (focused) document.getElementById(focused)?.focus();
}

async function showTasks(me: Me): Promise<void> {
  const list: TaskList = new TaskList(() => draw(list));
  await list.load();
  const page = offerToAgents(list, me);

  const title = find(HTMLInputElement, '#title');
  part('form').onsubmit = (event) => {
    event.preventDefault();
    // The field is emptied at once, so that a second press has nothing to add.
    const typed = title.value;
    title.value = '';
    list.add(typed).catch(() => (title.value ||= typed));
  };
  part('#clear').onclick = () => attempt(list.clearCompleted());
  part('#sign-out').onclick = () => {
    signOut();
    void page.close().then(() => location.reload());
  };
  part('#user').textContent = me.user.name;
  part('#account').hidden = part('#list').hidden = false;
}

// The second click of a double click would land on whatever the first one moved under the pointer.
function dropSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest('button, label'))
    return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener('click', dropSecondClick, { capture: true });

const me = hasSignedIn() ? await api<Me>('GET', '/me').catch(signOut) : undefined;
if (me) await showTasks(me);
else showSignIn();
