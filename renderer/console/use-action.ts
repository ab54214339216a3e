import { useRef, useState } from 'react';
import { messageOf } from '../../shared/errors';

export interface Action<Args extends unknown[] = []> {
  run: (...args: Args) => void;
  busy: boolean;
  error?: string;
}

/** Work that a person starts: one run at a time, with its progress and its failure to show. */
export function useAction<Args extends unknown[]>(work: (...args: Args) => Promise<unknown>): Action<Args> {
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });

  async function run(...args: Args) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await work(...args);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
    running.current = false;
  }

  return { ...state, run: (...args) => void run(...args) };
}
