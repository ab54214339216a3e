import type { ActionSpec } from './spec';

export const KNOWLEDGE_ACTIONS = {} as const satisfies Record<string, ActionSpec>;
