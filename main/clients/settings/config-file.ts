import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { ReinsError } from '../../../shared/errors';
import { formatBytes, MiB } from '../../../shared/limits';
import { jsonFormat } from './json-format';
import { textFormat } from './text-format';
import { tomlFormat } from './toml-format';

const LARGEST = 64 * MiB;

export const formatOf = (file: string) =>
  file.endsWith('.toml') ? tomlFormat : file.endsWith('.js') ? textFormat : jsonFormat;
export const parseConfig = (file: string, text = '') => formatOf(file).parse(text, file);
export const loadConfig = (file: string) => parseConfig(file, readConfig(file));

/** Undefined if there is no such file. A BOM stays in the text. */
export function readConfig(file: string): string | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new ReinsError('NOT_A_FILE', `${file} is not a file.`);
  if (stats.size > LARGEST)
    throw new ReinsError('LIMIT_EXCEEDED', `${file} is over ${formatBytes(LARGEST)}.`);
  const bytes = fs.readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new ReinsError('NOT_UTF8', `${file} is not UTF-8. Save it as UTF-8.`);
  return bytes.toString();
}
