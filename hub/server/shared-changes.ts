import { z } from 'zod';
import type { Defer } from '../../main/base/disposal';
import { Changes } from '../../main/core/console/changes';
import type { Clock } from '../../shared/clock';
import { CONTRACT } from '../../shared/console/contract';
import type { News } from '../database/news';

/** What is announced to `everywhere` reaches the browsers of every process, through each one's `here`. */
export function shareChanges(news: News, clock: Clock, defer: Defer): Record<'here' | 'everywhere', Changes> {
  const topics = Object.values(CONTRACT).flatMap(({ topics }) => [...topics]);
  const changed = { name: 'changed', payload: z.enum([...topics, 'tools']) };
  const [here, everywhere] = [new Changes(clock), new Changes(clock)];
  everywhere.subscribe((event) => {
    // It fails only while the database is away, after which every browser fetches everything again.
    if (event.type === 'changed') news.tell(changed, event.topic).catch(() => {});
  });
  news.on(changed, (topic) => here.announce(topic));
  defer(() => [here, everywhere].forEach((changes) => changes.close()));
  return { here, everywhere };
}
