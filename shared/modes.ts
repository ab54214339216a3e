export const MODES = ['manual', 'acceptEdits', 'auto', 'dontAsk', 'plan', 'bypassPermissions'] as const;
export type Mode = (typeof MODES)[number];

export const MODE_DESCRIPTIONS: Record<Mode, string> = {
  manual: 'Reads run. Everything else asks.',
  acceptEdits: 'Reads and file edits run. Everything else asks.',
  auto: 'Reads, file edits and sandboxed commands run. Everything else asks.',
  dontAsk: 'Reads run. Whatever would ask is denied.',
  plan: 'Only reads and the plan, until you approve the plan.',
  bypassPermissions: 'Everything runs, except what rules and always-ask hold back.',
};
