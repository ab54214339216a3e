import { useEffect, useState } from 'react';
import type { SessionAction } from '../../shared/console/session-page';
import { watch } from '../console/store';

/** All of a session's actions, kept fresh. Each one that has ended is fetched only once. */
export function useSessionActions(id: string): { data?: SessionAction[]; error?: string } {
  const [latest, setLatest] = useState<{ data?: SessionAction[]; error?: string }>({});
  useEffect(() => {
    let ended: SessionAction[] = [];
    let stop = () => {};
    const input = { id, after: 0 };
    const follow = () => {
      stop = watch('sessionActions', input, true, (reply) => {
        if (!reply.ok) return setLatest(({ data }) => ({ data, error: reply.message }));
        const { through, more, open } = reply.value;
        ended = [...ended, ...reply.value.ended];
        input.after = through;
        if (!more) return setLatest({ data: [...ended, ...open] });
        stop();
        follow();
      });
    };
    follow();
    return () => stop();
  }, [id]);
  return latest;
}
