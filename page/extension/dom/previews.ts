// What a person is shown before a click or a fill, and the state that their approval is bound to.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import type { CallPreview } from '../../../shared/surface/protocol.js';
import { brief, isField, isOffLimits, isShown, kindOf, nameOf, valueOf } from './controls.js';

type Fact = CallPreview['facts'][number];

const MOST_FIELDS = 50;
/** Random, so that it also keeps a digest from giving away the hidden values that it covers. */
const identities = new WeakMap<Element, string>();

function titleOf(element: HTMLElement): string {
  const name = nameOf(element);
  return name ? `the ${kindOf(element)} “${name}”` : `an unnamed ${kindOf(element)}`;
}

function preview(element: HTMLElement, deed: string, more: Fact[], unseen: unknown = []): CallPreview {
  const identity = identities.get(element) ?? bytesToHex(randomBytes(16));
  identities.set(element, identity);
  // A list may reuse one button for another row.
  const row = element.closest<HTMLElement>('tr, li, [role=row], [role=listitem]')?.innerText;
  const facts: Fact[] = [
    ['Address', brief(location.origin + location.pathname)],
    ['Element', titleOf(element)],
  ];
  if (row) facts.push(['In the row', brief(row)]);
  facts.push(...more);
  const covered = JSON.stringify([identity, location.href, facts, row, valueOf(element), unseen]);
  return { deed, facts, state: bytesToHex(sha256(utf8ToBytes(covered))) };
}

export function previewFill(element: HTMLElement, value: string): CallPreview {
  return preview(element, `fill ${titleOf(element)} with “${brief(value)}”`, [
    ['It now holds', brief(valueOf(element) ?? '') || 'nothing'],
  ]);
}

/** The button, if a click on the element sends a form. */
export const submitterIn = (element: HTMLElement) =>
  (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
  ['submit', 'image'].includes(element.type)
    ? element
    : undefined;

export function previewClick(element: HTMLElement): CallPreview {
  const facts: Fact[] = [];
  const value = valueOf(element);
  if (value !== undefined) facts.push(['It is now', brief(value)]);
  const link = element.closest('a')?.href;
  if (link) facts.push(['It leads to', link.slice(0, 2000)]);

  const form = submitterIn(element)?.form;
  const fields = [...(form?.elements ?? [])].filter(isField);
  if (form) {
    // A field named "action" would hide the form's own property.
    const target = element.getAttribute('formaction') ?? form.getAttribute('action') ?? '';
    facts.push([
      'It sends its form to',
      target ? String(URL.parse(target, document.baseURI)).slice(0, 2000) : 'this page',
    ]);
  }
  const shown = fields.filter(isShown);
  for (const field of shown.slice(0, MOST_FIELDS)) {
    const held = isOffLimits(field) ? field.value && '(not shown)' : brief(valueOf(field) ?? '');
    const name = nameOf(field);
    facts.push([name ? `Field “${name}”` : 'An unnamed field', held || '(empty)']);
  }
  if (shown.length > MOST_FIELDS) facts.push(['Further fields', String(shown.length - MOST_FIELDS)]);
  const sent = fields.map((field) => [field.name, field.value, valueOf(field)]);
  return preview(element, `click ${titleOf(element)}`, facts, [link, element.getAttribute('value'), sent]);
}
