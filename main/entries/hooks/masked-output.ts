import { job } from '../../base/aside';
import { type Mask, maskAll } from '../../core/secrets/redactor';

/** An image or a document, where a token's shape is chance, and a mask would spoil the whole. */
const isEncodedFile = (text: string) => text.length > 4096 && !/[^A-Za-z0-9+/=]/.test(text);

/** G7: a tool's output with its secrets masked, in the same shape. Undefined if it holds none. */
export const MASKED_OUTPUT = job('mask an output', (mask: Mask, output: unknown): unknown => {
  let changes = 0;
  const masked = maskAll(output, (text) => {
    const shown = isEncodedFile(text) ? text : mask(text);
    if (shown !== text) changes++;
    return shown;
  });
  return changes > 0 ? masked : undefined;
});
