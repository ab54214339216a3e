import { expect, test } from 'vitest';
import { atOnce, inTurns, Pace } from './steps.ts';

/** Goes on until something else has had a turn, so it never ends if it is not interrupted. */
function* untilOthersHaveRun() {
  let hasRun = false;
  setImmediate(() => (hasRun = true));
  for (const end = performance.now() + 5000; !hasRun && performance.now() < end;) yield;
  return hasRun;
}

test('long work lets other work run', async () => {
  expect([await inTurns(untilOthersHaveRun()), await new Pace().take(untilOthersHaveRun())]).toEqual([
    true,
    true,
  ]);
});

test('a long step is taken aside only for a caller that can wait', async () => {
  function* steps() {
    let place = 'here';
    yield async () => void (place = 'aside');
    return place;
  }
  expect([atOnce(steps()), await inTurns(steps())]).toEqual(['here', 'aside']);
});
