import { brief, CONTROLS, isOffLimits, isShown, kindOf, nameOf, valueOf } from './controls.js';
import { selectorOf } from './selectors.js';

const MOST_OPTIONS = 30;
const PER_ANSWER = 150;

function* controlsIn(root: Element | ShadowRoot): Generator<HTMLElement> {
  const inside = [...root.querySelectorAll('*')];
  for (const element of root instanceof Element ? [root, ...inside] : inside) {
    if (
      element instanceof HTMLElement &&
      element.matches(CONTROLS) &&
      isShown(element) &&
      !isOffLimits(element)
    )
      yield element;
    if (element.shadowRoot) yield* controlsIn(element.shadowRoot);
  }
}

function lineOf(control: HTMLElement): string {
  const value = valueOf(control);
  const options = control instanceof HTMLSelectElement ? [...control.options] : [];
  const words = [
    `${kindOf(control)} ${JSON.stringify(nameOf(control))}`,
    value !== undefined && `= ${JSON.stringify(brief(value))}`,
    options.length > 0 &&
      `of ${JSON.stringify(options.slice(0, MOST_OPTIONS).map(({ label }) => brief(label)))}`,
    options.length > MOST_OPTIONS && 'and more',
    // The query and the fragment are left out, since they often hold secrets.
    control instanceof HTMLAnchorElement && `to ${brief(control.host + control.pathname)}`,
    control.matches(':required') && '(required)',
    control.matches(':disabled') && '(disabled)',
    `at ${selectorOf(control)}`,
  ];
  return words.filter(Boolean).join(' ');
}

/** One line for each visible control, which ends with its selector. */
export function outline(root: HTMLElement, offset: number) {
  const controls = [...controlsIn(root)];
  const end = offset + PER_ANSWER;
  return {
    text: controls.slice(offset, end).map(lineOf).join('\n'),
    next_offset: end < controls.length ? end : undefined,
  };
}
