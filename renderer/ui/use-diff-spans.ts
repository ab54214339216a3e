import { useEffect, useState } from 'react';
import { SECOND } from '../../shared/limits';
import type { DiffRow } from './diff-rows';
import type { Span } from './diff-spans';

/** An agent can write text on which a grammar takes for ever. Such a diff stays plain, and the next gets a new worker. */
const PATIENCE_MS = 10 * SECOND;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function ask(path: string, rows: DiffRow[]): Promise<Span[][] | undefined> {
  const current = (worker ??= new Worker(new URL('./diff-worker.ts', import.meta.url)));
  return new Promise((resolve) => {
    const answer = (spans?: Span[][]) => {
      clearTimeout(timer);
      resolve(spans);
    };
    const giveUp = () => {
      current.terminate();
      worker = undefined;
      answer();
    };
    const timer = setTimeout(giveUp, PATIENCE_MS);
    current.onerror = giveUp;
    current.onmessage = ({ data }: MessageEvent<Span[][]>) => answer(data);
    current.postMessage([path, rows]);
  });
}

/** The syntax and the changed words of each row, once a worker has found them. The text never waits for that. */
export function useDiffSpans(path: string, rows: DiffRow[]): Span[][] | undefined {
  const [found, setFound] = useState<{ rows: DiffRow[]; spans?: Span[][] }>();
  useEffect(() => {
    const unwanted = new AbortController();
    queue = queue.then(async () => {
      if (unwanted.signal.aborted) return;
      setFound({ rows, spans: await ask(path, rows) });
    });
    return () => unwanted.abort();
  }, [path, rows]);
  return found?.rows === rows ? found.spans : undefined;
}
