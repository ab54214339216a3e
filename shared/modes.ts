export const MODES = ['manual', 'acceptEdits', 'auto', 'dontAsk', 'plan', 'bypassPermissions'] as const;
export type Mode = (typeof MODES)[number];

const STRICTEST_FIRST: Mode[] = ['plan', 'dontAsk', 'manual', 'acceptEdits', 'auto', 'bypassPermissions'];

export const isStricter = (mode: Mode, than: Mode) =>
  STRICTEST_FIRST.indexOf(mode) < STRICTEST_FIRST.indexOf(than);

export const MODE_DESCRIPTIONS: Record<Mode, string> = {
  manual: 'Reads run. Everything else asks.',
  acceptEdits: 'Reads and file edits run. Everything else asks.',
  auto: 'Reads, file edits and sandboxed commands run. Everything else asks.',
  dontAsk: 'Reads run. Whatever would ask is denied.',
  plan: 'Only reads and the plan, until you approve the plan.',
  bypassPermissions: 'Everything runs, except what rules and always-ask hold back.',
};

const MODE_TITLES: Record<Mode, string> = {
  manual: 'Ask me each time',
  acceptEdits: 'Let it edit files',
  auto: 'Let it work in the sandbox',
  dontAsk: 'Never ask me',
  plan: 'Have it plan first',
  bypassPermissions: 'Let it do anything',
};

/** A mode as a card offers it. */
export const modeChoice = (mode: Mode) => ({
  value: mode,
  title: MODE_TITLES[mode],
  description: MODE_DESCRIPTIONS[mode],
});
