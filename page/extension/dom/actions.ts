import { PAGE_ACTION_CAPABILITIES as IDS } from '../../../shared/surface/protocol.js';
import { type Capability, capability } from '../../capabilities.js';
import { ActionError } from '../../errors.js';
import { strings } from '../../page-actions.js';
import { CONTROLS, isField, isOffLimits, isTicked, nameOf } from './controls.js';
import { outline } from './outline.js';
import { previewClick, previewFill, submitterIn } from './previews.js';
import { find } from './selectors.js';

/** At three bytes each, these still fit a model's budget for one result. */
const CHARACTERS_PER_ANSWER = 12_000;
const READING = {
  type: 'object',
  properties: { selector: { type: 'string' }, offset: { type: 'integer', minimum: 0 } },
  additionalProperties: false,
} as const;

const unavailable = (message: string) => new ActionError('ACTION_UNAVAILABLE', message);
const invalid = (message: string) => new ActionError('INVALID_ARGS', message);

/** What a click would really reach: the button round an icon, or the field of a label. */
function clickable(selector: string): HTMLElement {
  const element = find(selector);
  const target = element.closest<HTMLElement>(CONTROLS) ?? element.closest('label')?.control ?? element;
  if (isOffLimits(target)) throw new ActionError('POLICY_VIOLATION', 'That field is never offered.');
  if (target.matches(':disabled')) throw unavailable('That control is disabled.');
  const submitter = submitterIn(target);
  const form = submitter?.formNoValidate ? undefined : submitter?.form;
  const wrong = [...(form?.noValidate === false ? form.elements : [])]
    .filter(isField)
    .filter((field) => field.matches(':invalid'));
  if (wrong.length > 0)
    throw unavailable(
      `The form would not be sent. These are missing or not valid: ${wrong.map(nameOf).join(', ')}.`,
    );
  return target;
}

/** Many menus open on the press, and not on the click. */
function click(element: HTMLElement): void {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup'])
    element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true }));
  element.click();
}

/** Checks that the element can take the value, and gives what puts it there. */
function filling(element: HTMLElement, value: string): () => void {
  const typing = (set: () => void) => () => {
    element.focus();
    set();
    for (const type of ['input', 'change'])
      element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  };
  if (element.matches(':disabled, [readonly]')) throw unavailable('That field cannot be changed.');
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter(({ disabled }) => !disabled);
    const option = options.find(({ label }) => label === value) ?? options.find((one) => one.value === value);
    if (!option) throw invalid('The menu has no such option.');
    return typing(() => (element.selectedIndex = option.index));
  }
  if (isField(element) && !isTicked(element)) {
    // A browser silently empties a number or a date that it cannot read, and drops line breaks.
    const trial = Object.assign(element.cloneNode(), { value });
    if (trial.value !== value) throw invalid(`A field of type ${element.type} cannot hold that value.`);
    const most = 'maxLength' in element ? element.maxLength : -1;
    if (most >= 0 && value.length > most) throw invalid(`The field holds at most ${most} characters.`);
    return typing(() => (element.value = value));
  }
  if (!element.isContentEditable)
    throw invalid('That element takes no text. Click a checkbox or a button instead.');
  return () => {
    element.focus();
    getSelection()?.selectAllChildren(element);
    // Editors keep a model of their own, which only real editing updates.
    document.execCommand('insertText', false, value);
  };
}

/** What a person may offer on a page that declares nothing. None of it reaches cookies or storage. */
export const domActions = (): Capability[] => [
  capability(IDS['dom/element/text'], {
    description: 'Read the visible text of the page, or of one element',
    effect: 'read',
    input: READING,
    run({ selector = 'body', offset = 0 }) {
      const { innerText } = find(selector);
      const end = offset + CHARACTERS_PER_ANSWER;
      return { text: innerText.slice(offset, end), next_offset: end < innerText.length ? end : undefined };
    },
  }),
  capability(IDS['dom/element/outline'], {
    description: 'List the links, buttons and fields, with their values and selectors',
    effect: 'read',
    input: READING,
    run: ({ selector = 'body', offset = 0 }) => outline(find(selector), offset),
  }),
  capability(IDS['dom/element/click'], {
    description: 'Click a link, a button or a checkbox',
    effect: 'write',
    input: strings('selector'),
    preview: ({ selector }) => previewClick(clickable(selector)),
    run: ({ selector }) => click(clickable(selector)),
  }),
  capability(IDS['dom/element/fill'], {
    description: 'Replace what a field holds, or choose from a menu',
    effect: 'write',
    input: strings('selector', 'value'),
    preview({ selector, value }) {
      const element = find(selector);
      // Nobody is asked about a value that the element would refuse.
      filling(element, value);
      return previewFill(element, value);
    },
    run: ({ selector, value }) => filling(find(selector), value)(),
  }),
];
