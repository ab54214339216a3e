/** `delete` covers `delete@`, which covers `delete@t1`, and never the reverse. `*` covers everything. */
export function covers(scope: readonly string[], id: string): boolean {
  return scope.some(
    (entry) =>
      entry === '*' ||
      entry === id ||
      (id.startsWith(entry) && (/[@:]$/.test(entry) || /^[@:]/.test(id.slice(entry.length)))),
  );
}
