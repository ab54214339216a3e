import { z } from 'zod';
import { entrySchema } from '../../team/entries';
import { assertionSchema } from '../../team/passkey';
import { takes } from '../method';

const ticket = z.string().max(200);

export interface SignedIn {
  credential: string;
}

/** What a hub answers for a browser that is not signed in. Each is a POST that gives a `Reply`. */
export const ENTRANCE = {
  /** A passkey signs the `ticket` to sign in. */
  welcome: takes({}).gives<{ founded: boolean; hubKey: string; ticket: string }>(),
  found: takes({ ticket, entry: entrySchema }).gives<SignedIn>(),
  signIn: takes({ ticket, assertion: assertionSchema }).gives<SignedIn>(),
};

export type Step = keyof typeof ENTRANCE;
export type StepInput<S extends Step> = z.output<(typeof ENTRANCE)[S]['input']>;
export type StepOutput<S extends Step> = Exclude<(typeof ENTRANCE)[S]['output'], undefined>;

export const entranceRoute = (step: string) => `/entrance/${step}`;
