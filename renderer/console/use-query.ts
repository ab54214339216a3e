import { useEffect, useState } from 'react';
import type { Input, MethodName, Output } from '../../shared/console/contract';
import { watch } from './store';

interface Query<T> {
  data?: T;
  error?: string;
}

/** A method's result, kept fresh while it is `live`. It never gives the result of an earlier input. */
export function useQuery<M extends MethodName>(
  method: M,
  input: Input<M>,
  { live = true } = {},
): Query<Output<M>> & { retry: () => void } {
  const key = JSON.stringify(input);
  const [latest, setLatest] = useState<Query<Output<M>> & { key: string }>();
  const [attempt, setAttempt] = useState(0);
  useEffect(
    () =>
      watch(method, JSON.parse(key) as Input<M>, live, (reply) =>
        setLatest((before) =>
          reply.ok
            ? { key, data: reply.value }
            : { ...(before?.key === key && before), key, error: reply.message },
        ),
      ),
    [method, key, live, attempt],
  );
  function retry() {
    setLatest((before) => before && { ...before, error: undefined });
    setAttempt(attempt + 1);
  }
  return { ...(latest?.key === key && latest), retry };
}
