import { ActionError } from '../../errors.js';
import { isOffLimits, isShown } from './controls.js';

/** Steps from an element into its shadow tree. */
const INTO_SHADOW = ' >>> ';
const ATTRIBUTES = ['id', 'class', 'name', 'type', 'role', 'for', 'aria-label', 'placeholder', 'data-testid'];
/** Whether `[value^=a]` matches would spell out a password or a token, one letter at a time. */
const OTHER_ATTRIBUTE = new RegExp(`\\[(?!(${ATTRIBUTES.join('|')})(\\]|[~^$*]?=))`);
const PLAIN_WORD = /^[a-z][\w-]*$/i;

const refusal = (message: string) => new ActionError('POLICY_VIOLATION', message);

/** The one element that a selector names. It is visible, in the body, and no secret. */
export function find(selector: string): HTMLElement {
  if (OTHER_ATTRIBUTE.test(selector))
    throw refusal(`A selector may test only these attributes: ${ATTRIBUTES.join(', ')}.`);
  const [first = '', ...inner] = selector.split(INTO_SHADOW);
  let matches = all(document, first).filter((element) => document.body.contains(element));
  for (const step of inner) matches = matches.flatMap(({ shadowRoot }) => all(shadowRoot, step));
  if (matches.length === 1 && matches.some(isOffLimits))
    throw refusal('Password fields, hidden fields and file fields are never offered.');

  const [element, ...others] = matches.filter((one) => isShown(one) && !isOffLimits(one));
  if (!(element instanceof HTMLElement))
    throw new ActionError('ACTION_UNAVAILABLE', 'No visible element matches. Get the outline for selectors.');
  if (others.length > 0)
    throw new ActionError(
      'INVALID_ARGS',
      `${others.length + 1} elements match. Name one, as the outline does.`,
    );
  return element;
}

function all(root: ParentNode | null, selector: string): Element[] {
  try {
    return [...(root?.querySelectorAll(selector) ?? [])];
  } catch {
    throw new ActionError('INVALID_ARGS', 'That is not a CSS selector.');
  }
}

/** A selector that `find` takes for this element. It prefers a name, which outlasts a change of layout. */
export function selectorOf(element: Element): string {
  const root = element.getRootNode();
  const within = root instanceof ShadowRoot ? root : document;
  const prefix = root instanceof ShadowRoot ? selectorOf(root.host) + INTO_SHADOW : '';
  const steps: string[] = [];
  for (let at: Element | null = element; at; at = at.parentElement) {
    const { localName, parentElement, parentNode } = at;
    const [id, name] = [at.getAttribute('id') ?? '', at.getAttribute('name') ?? ''];
    const tag = CSS.escape(localName);
    const named = [PLAIN_WORD.test(id) && `#${id}`, PLAIN_WORD.test(name) && `${tag}[name=${name}]`];
    const unique = [...named, at === document.body && tag].find(
      (one) => one && all(within, one).length === 1,
    );
    if (unique) return prefix + [unique, ...steps].join(' > ');
    const alike = [...(parentNode?.children ?? [])].filter((other) => other.localName === localName);
    steps.unshift(alike.length > 1 ? `${tag}:nth-of-type(${alike.indexOf(at) + 1})` : tag);
    if (!parentElement) steps.unshift(':host');
  }
  return prefix + steps.join(' > ');
}
