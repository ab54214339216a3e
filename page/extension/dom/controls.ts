// What a control is, what a person would call it, and which are never offered.

export const CONTROLS = [
  'a[href], button, input, select, textarea, summary, [contenteditable]:read-write',
  ...'button link checkbox radio switch tab menuitem option combobox'
    .split(' ')
    .map((role) => `[role=${role}]`),
].join(',');

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc)/i;
const SECRET_NAME = /pass(word|wd|phrase|code)|pwd/i;
const INPUT_BUTTONS = ['button', 'submit', 'reset', 'image'];
const TICKED = ['checkbox', 'radio'];
const LONGEST_NAME = 120;

const formerPasswords = new WeakSet<Node>();

/** "Show password" turns such a field into a text field, which is no less secret. */
export function watchPasswords(): void {
  const observer = new MutationObserver((changes) => {
    for (const { target, oldValue } of changes)
      if (oldValue?.toLowerCase() === 'password') formerPasswords.add(target);
  });
  const watch = (root: Document | ShadowRoot) => {
    observer.observe(root, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
    for (const { shadowRoot } of root.querySelectorAll('*')) if (shadowRoot) watch(shadowRoot);
  };
  watch(document);
  // An observer sees into no shadow tree, and nothing announces a new one. A person must touch it to reveal a password.
  const watchTouched = (event: Event) => {
    const outermost = event.composedPath().findLast((node) => node instanceof ShadowRoot);
    if (outermost) watch(outermost);
  };
  for (const type of ['focusin', 'pointerdown']) addEventListener(type, watchTouched, true);
}

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export const isField = (element: Element): element is Field =>
  element instanceof HTMLTextAreaElement ||
  element instanceof HTMLSelectElement ||
  (element instanceof HTMLInputElement && !INPUT_BUTTONS.includes(element.type));

export const isTicked = (element: Element): element is HTMLInputElement & { type: 'checkbox' | 'radio' } =>
  element instanceof HTMLInputElement && TICKED.includes(element.type);

/** Passwords and their like, and the fields that hold a site's tokens or the person's files. */
export function isOffLimits(element: Element): boolean {
  if (!isField(element) || isTicked(element)) return false;
  const masked = getComputedStyle(element).getPropertyValue('-webkit-text-security');
  return (
    ['password', 'hidden', 'file'].includes(element.type) ||
    formerPasswords.has(element) ||
    SECRET_AUTOCOMPLETE.test(element.getAttribute('autocomplete') ?? '') ||
    SECRET_NAME.test(`${element.name} ${element.id}`) ||
    !['', 'none'].includes(masked)
  );
}

/** An element with `display: contents` has no box of its own, and shows its children all the same. */
export function isShown(element: Element): boolean {
  const { display, visibility } = getComputedStyle(element);
  return display === 'contents' && element.parentElement
    ? visibility === 'visible' && isShown(element.parentElement)
    : element.checkVisibility({ visibilityProperty: true });
}

export function brief(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_NAME ? `${line.slice(0, LONGEST_NAME).toWellFormed()}…` : line;
}

export function kindOf(element: HTMLElement): string {
  if (element instanceof HTMLAnchorElement) return 'link';
  if (element instanceof HTMLSelectElement) return 'menu';
  if (isTicked(element)) return element.type === 'radio' ? 'radio button' : 'checkbox';
  if (isField(element) || element.isContentEditable) return 'field';
  return element.matches('button, input, summary') ? 'button' : (element.role ?? 'element');
}

/** A label's own words, without the options of a menu that it wraps. */
function wordsOf(label: Element, control: Element): string {
  const parts = [...label.childNodes].filter((node) => !node.contains(control));
  return parts.map((node) => (node instanceof HTMLElement ? node.innerText : node.textContent)).join(' ');
}

/** What can be seen comes first, since the person compares the card with the page. */
export function nameOf(element: HTMLElement): string {
  const labelledBy = (element.getAttribute('aria-labelledby') ?? '')
    .split(' ')
    .flatMap((id) => document.getElementById(id) ?? []);
  const labels = [...((isField(element) && element.labels) || []), ...labelledBy];
  const holdsValue = isField(element) || element.isContentEditable;
  const own = element instanceof HTMLInputElement ? element.value : element.innerText;
  const names = [
    // A lone symbol says less than the label that stands for it.
    !holdsValue && /[\p{L}\p{N}]/u.test(own) ? own : '',
    labels.map((label) => wordsOf(label, element)).join(' '),
    ...['aria-label', 'placeholder', 'title', 'alt'].map((name) => element.getAttribute(name)),
    element.querySelector('img')?.alt,
    holdsValue ? element.getAttribute('name') : own,
  ];
  return names.map((name) => brief(name ?? '')).find(Boolean) ?? '';
}

export function valueOf(element: HTMLElement): string | undefined {
  if (isTicked(element)) return element.checked ? 'ticked' : 'not ticked';
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (isField(element)) return element.value;
  return element.isContentEditable ? element.innerText : undefined;
}
