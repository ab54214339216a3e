import type { Format } from './format';

/** A file that is all Reins' own, such as a plugin. Its whole text stands under the key `text`. */
export const textFormat: Format = {
  parse: (text) => (text === '' ? {} : { text }),
  set: (_text, _path, value) => String(value),
  remove: () => '',
};
