/** The text or, if it is longer than `longest`, its start and an ellipsis. */
export function clip(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest).toWellFormed()}…` : text;
}
