/** A list for a sentence, cut short past `most` names. */
export function named(names: string[], most = 20): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}
