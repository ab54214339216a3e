/** The first that matches counts, since most browsers also claim to be the ones below them. */
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  Mac: /Mac/,
  Linux: /Linux/,
};

/** Such as "Safari on iPhone": enough for a person to tell their own browsers apart. */
export function browserName(userAgent: string): string {
  const among = (names: Record<string, RegExp>) =>
    Object.keys(names).find((name) => names[name]?.test(userAgent));
  return [among(BROWSERS) ?? 'A browser', among(SYSTEMS)].filter(Boolean).join(' on ');
}
