import { useEffect, useState } from 'react';
import type { SessionAction } from '../../shared/console/session-page';
import { watch } from '../console/store';

/** All of a session's actions, kept fresh. Each one that has ended is fetched only once. */
export function useSessionActions(id: string): { data?: SessionAction[]; error?: string } {
  const [latest, setLatest] = useState<{ data?: SessionAction[]; error?: string }>({});
  useEffect(() => {
    let ended: SessionAction[] = [];
    let erasure: number | undefined;
    let stop = () => {};
    const input = { id, after: 0 };
    const follow = () => {
      stop = watch('sessionActions', input, true, (reply) => {
        if (!reply.ok) return setLatest(({ data }) => ({ data, error: reply.message }));
        const { through, more, open } = reply.value;
        const isStale = reply.value.erasure !== (erasure ?? reply.value.erasure);
        erasure = reply.value.erasure;
        ended = isStale ? [] : [...ended, ...reply.value.ended];
        input.after = isStale ? 0 : through;
        if (!more && !isStale) return setLatest({ data: [...ended, ...open] });
        stop();
        follow();
      });
    };
    follow();
    return () => stop();
  }, [id]);
  return latest;
}
