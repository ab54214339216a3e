import type { PausedWork } from '../../shared/console/pause';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Badge, type Tone } from '../ui/badge';
import { Button } from '../ui/button';
import { tellDone } from '../ui/done';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

const STATES: [PausedWork['state'], string, Tone][] = [
  ['running', 'Still running', 'bad'],
  ['suspended', 'Suspended', 'neutral'],
  ['waiting', 'Waits to start', 'neutral'],
];

export function PauseBanner() {
  const work = useQuery('pausedWork', {});
  const stop = useAction(async (id: string, summary: string) => {
    await call('stopPausedWork', { id });
    tellDone(`Stopped: ${summary}`);
  });
  const running = work.data?.filter(({ state }) => state === 'running').length ?? 0;
  return (
    <Notice tone="warn">
      <strong>All agents are paused.</strong> Their new calls are refused until you resume them.{' '}
      {running > 0 &&
        `Reins cannot suspend ${count(running, 'action')} that it has already handed to a client, a page or a server.`}
      <Failure of={work} />
      <Failure of={stop} />
      {Boolean(work.data?.length) && (
        <ul className="paused-work" aria-label="Work under way" tabIndex={0}>
          {STATES.flatMap(([shown, label, tone]) =>
            work.data
              ?.filter(({ state }) => state === shown)
              .map(({ id, agent, summary, state }) => (
                <li key={id} className="line">
                  <Badge tone={tone}>{label}</Badge>
                  <span className="grow truncate">
                    <SafeText text={`${agent}: ${summary}`} />
                  </span>
                  {state !== 'running' && <Button onClick={() => stop.run(id, summary)}>Stop</Button>}
                </li>
              )),
          )}
        </ul>
      )}
    </Notice>
  );
}
