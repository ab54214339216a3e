import { PAGE_ACTION_CAPABILITIES as IDS } from '../shared/surface/protocol.js';
import { type Capability, capability } from './capabilities.js';
import { ActionError } from './errors.js';
import type { DomAllowlist, StorageAllowlist } from './types.js';

const MAX_TEXT = 100_000;
/** Any other function may load a URL, as `image-set()` does, or stand for one that does, as `var()` can. */
const PLAIN_FUNCTIONS =
  /(?<![\w-])(rgba?|hsla?|hwb|(ok)?l(ab|ch)|calc|min|max|clamp|(translate|scale|rotate)[xy]?|(linear|radial)-gradient)\(/gi;

export function strings<Key extends string>(...keys: Key[]) {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: 'string' }]));
  return {
    type: 'object',
    properties: properties as Record<Key, { type: 'string' }>,
    required: keys,
    additionalProperties: false,
  } as const;
}

const breach = (violation: keyof DomAllowlist | keyof StorageAllowlist, message: string) =>
  new ActionError('POLICY_VIOLATION', message, { violation });

export function domCapabilities(
  { selectors, styleProperties = [] }: DomAllowlist,
  widget: Element,
): Capability[] {
  // A mistyped allowlist fails here, in front of its author.
  for (const allowed of selectors) widget.matches(allowed);
  const where = `an element that matches one of: ${selectors.join(', ')}`;
  const find = (selector: string) => {
    const element = document.querySelector(selector);
    if (!element) throw new ActionError('ACTION_UNAVAILABLE', 'No element matches that selector.');
    const allowed = selectors.some((one) => element.matches(one)) && !element.contains(widget);
    if (!allowed || !(element instanceof HTMLElement))
      throw breach('selectors', `This page allows only ${where}`);
    return element;
  };

  const style = capability(IDS['dom/element/style'], {
    description: `Set ${styleProperties.join(', ')} on ${where}`,
    effect: 'write',
    input: strings('selector', 'property', 'value'),
    run({ selector, property, value }) {
      const element = find(selector);
      if (!styleProperties.includes(property))
        throw breach(
          'styleProperties',
          `This page allows only these properties: ${styleProperties.join(', ')}`,
        );
      if (/[(\\]/.test(value.replace(PLAIN_FUNCTIONS, ' ')))
        throw breach('styleProperties', 'A value that could load a URL is not allowed.');
      if (value && !CSS.supports(property, value))
        throw new ActionError('INVALID_ARGS', `That is not a value of ${property}.`);
      element.style.setProperty(property, value);
    },
  });
  return [
    capability(IDS['dom/element/click'], {
      description: `Click ${where}`,
      effect: 'write',
      input: strings('selector'),
      run: ({ selector }) => find(selector).click(),
    }),
    capability(IDS['dom/element/text'], {
      description: `Read the text of ${where}`,
      effect: 'read',
      input: strings('selector'),
      run({ selector }) {
        const text = find(selector).innerText;
        return text.length > MAX_TEXT ? { text: text.slice(0, MAX_TEXT), truncated: true } : { text };
      },
    }),
    ...(styleProperties.length > 0 ? [style] : []),
  ];
}

/** These reach `localStorage` only. The page's session is in `sessionStorage`, whatever the prefixes. */
export function storageCapabilities({ keyPrefixes }: StorageAllowlist): Capability[] {
  const which = `a key that starts with one of: ${keyPrefixes.join(', ')}`;
  const allowed = (key: string) => {
    if (keyPrefixes.some((prefix) => key.startsWith(prefix))) return key;
    throw breach('keyPrefixes', `This page allows only ${which}`);
  };
  return [
    capability(IDS['storage/local/get'], {
      description: `Read local storage under ${which}`,
      effect: 'read',
      input: strings('key'),
      run: ({ key }) => ({ value: localStorage.getItem(allowed(key)) }),
    }),
    capability(IDS['storage/local/set'], {
      description: `Write local storage under ${which}`,
      effect: 'write',
      input: strings('key', 'value'),
      run: ({ key, value }) => localStorage.setItem(allowed(key), value),
    }),
  ];
}
