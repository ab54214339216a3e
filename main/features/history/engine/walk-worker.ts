import { parentPort } from 'node:worker_threads';
import { statsOf } from '../../../platform/file-probes';
import { FIELDS, FILLED, SCANNED, type Walk } from './second-walker';

let all: string[] = [];

parentPort?.on('message', ({ paths, stamps, progress }: Walk) => {
  all = paths?.split('\0') ?? all;
  for (let place = all.length - 1; place > Atomics.load(progress, SCANNED); place--) {
    const stats = statsOf(all[place] ?? '');
    FIELDS.forEach((field, at) => (stamps[place * FIELDS.length + at] = stats?.[field] ?? NaN));
    Atomics.store(progress, FILLED, place);
  }
});
