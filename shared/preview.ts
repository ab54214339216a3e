/** One piece of what a person is shown about an action. All of it is text, never markup. */
export type Block =
  /** `patch` holds unified-diff hunks, each starting with an `@@` line, and no file header. */
  | { kind: 'diff'; path: string; change: 'created' | 'modified' | 'deleted'; patch: string }
  | { kind: 'code'; label: string; text: string }
  | { kind: 'facts'; rows: [label: string, value: string][] }
  /** Rendered as headings, lists and code. Its HTML, images and links stay text. */
  | { kind: 'markdown'; text: string }
  | { kind: 'warning'; text: string };
