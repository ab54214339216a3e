import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { MiB } from '../../shared/limits';

const YOUNG_BYTES = 32 * MiB;

/**
 * Reins runs all day beside the user's own work. Left alone, V8 meets a burst of calls with 128 MB for new objects,
 * and lets dead ones pile up to four times the live ones. Its own mode for saving memory makes each call far dearer.
 * Call it late: once a flag has changed, Node compiles each of its own modules from source.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=50');
  // The limit on the space for new objects is fixed when Node starts, but the factor by which it grows is not.
  let mayGrow = true;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    const isSmall = (young?.space_size ?? 0) < YOUNG_BYTES;
    if (isSmall === mayGrow) return;
    mayGrow = isSmall;
    setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
  }).observe({ type: 'gc' });
}
