import { useEffect, useRef } from 'react';
import { call } from '../console/transport';
import { type Action, useAction } from '../console/use-action';

/** Starting a server in order to save it. Leaving the form before that has ended cancels it. */
export function useTrial(name: string, save: () => Promise<unknown>): Action {
  const trying = useRef<string>(undefined);
  useEffect(
    () => () => {
      // If it was saved just in time, the list of servers shows that.
      if (trying.current) call('cancelServerChange', { name: trying.current }).catch(() => {});
    },
    [],
  );
  return useAction(async () => {
    trying.current = name;
    await save().finally(() => (trying.current = undefined));
  });
}
