import type { Feature } from '../../core/features';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { erase } from './erase';

/** G7: for a secret that masking missed. Only a person can do it, and the trail says that they did. */
export function startErasure(
  { db, keys, trail, clock, newThread }: Needs<'db' | 'keys' | 'trail' | 'clock' | 'newThread'>,
  history: History,
): Feature {
  // It reads the whole chain, so it has a thread of its own, behind which no query waits.
  const thread = newThread();
  let latest: Promise<unknown> = Promise.resolve();
  return {
    methods: {
      async eraseTrace({ id }, by) {
        const erasing = latest.then(() =>
          thread.use((work) =>
            erase(id, by, clock.now(), {
              ...{ db, keys, work },
              record: (event, write) => trail.change(event, () => write(db)),
              forgetChanges: (traces) => history.forget(traces),
            }),
          ),
        );
        latest = erasing.catch(() => {});
        await erasing;
      },
    },
    close: () => latest.then(() => thread.close()),
  };
}
