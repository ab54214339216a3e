import { useEffect, useState } from 'react';
import {
  entranceRoute,
  type Step,
  type StepInput,
  type StepOutput,
} from '../../../shared/console/hub/entrance';
import { messageOf } from '../../../shared/errors';
import { hubTransport } from '../../console/http-transport';

/** Asks the hub's entrance, and throws its message when it refuses. */
export async function ask<S extends Step>(step: S, input: StepInput<S>): Promise<StepOutput<S>> {
  const reply = await hubTransport.post<StepOutput<S>>(entranceRoute(step), input);
  if (!reply.ok) throw new Error(reply.message);
  return reply.value;
}

/** Loads the page anew, so that nothing of one person's is left in it for the next. */
export function startOver(fragment: string): void {
  history.replaceState(null, '', `/${fragment}`);
  location.reload();
}

export function enterWith(credential: string, fragment: string): void {
  hubTransport.keepCredential(credential);
  startOver(fragment);
}

/** The result of work that begins as a page opens. */
export function useOpening<T>(work: () => Promise<T>): { data?: T; error?: string } {
  const [outcome, setOutcome] = useState<{ data?: T; error?: string }>({});
  const [first] = useState(() => work);
  useEffect(() => {
    first().then(
      (data) => setOutcome({ data }),
      (error: unknown) => setOutcome({ error: messageOf(error) }),
    );
  }, [first]);
  return outcome;
}
