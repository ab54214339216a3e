// Small languages, each proven by admitting a subset of it that can neither write, read a file nor run anything.

/**
 * Versions of sed disagree on whether a delimiter inside brackets ends the expression, so brackets may hold
 * neither a delimiter nor a backslash before their end.
 */
const regexUntil = (end: string) =>
  String.raw`(?:[^${end}\\[\n]|\\[^\n]|\[\^?(?:[^${end}\\[\]\n^]|\[:[a-z]+:\]|\\[tnsdw.])(?:[^${end}\\[\]\n]|\[:[a-z]+:\]|\\[tnsdw.])*\])*`;
const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${regexUntil('/')}/I?)`;
const SUBSTITUTIONS = ['/', '|', '#', ',', '@'].map(
  (end) => String.raw`s[${end}]${regexUntil(end)}[${end}](?:[^${end}\\\n]|\\[^\n])*[${end}][gpiI\d]*`,
);
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?:,(?:${ADDRESS}|\+\d+))?)? *(?:! *)?` +
    String.raw`(?:\{|(?:[pPdDqQnNhHgGxl=}]|${SUBSTITUTIONS.join('|')})(?= *(?:[;}\n]|$)))`,
  'gy',
);
const LONGEST_SCRIPT = 1000;

export function isPureSed(script: string): boolean {
  if (script.length > LONGEST_SCRIPT || / {20}/.test(script)) return false;
  return /^[\s;]*$/.test(script.replace(SED_COMMAND, ''));
}

/** Strings are not told from code, so a harmless `|` or `>` inside one is refused too. */
export function isPureAwk(script: string): boolean {
  if (/system|getline|ENVIRON|ARG[CV]|PROCINFO|SYMTAB|extension|[@`]|\\\n/.test(script)) return false;
  if (script.replaceAll('||', '').includes('|')) return false;
  // `>` only redirects after print or printf.
  return !/print.*>/s.test(script);
}

export function isPureJq(filter: string): boolean {
  return !/\bENV\b|\$__|(?<![\w.])(env|import|include|modulemeta|get_\w+)\b|\.\.\w|\d\.[a-z]/.test(filter);
}
