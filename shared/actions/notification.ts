import { z } from 'zod';
import { type ActionSpec, text } from './spec';

export const NOTIFICATION_ACTIONS = {
  'notification/show': {
    effect: 'write',
    attempt: 'show you the message {title}',
    description: "Show the user a short message, labelled with the agent's name.",
    params: z.strictObject({ title: text(200).min(1), body: text(1000).optional() }),
    where: [],
  },
} as const satisfies Record<string, ActionSpec>;
