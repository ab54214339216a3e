// Preloaded into `reins serve`. A timer that is due every millisecond runs once in each turn of the event loop, so what
// passes between two of its runs is how long the thread was held. Each SIGUSR2 prints the longest holds since the last.
import { Session } from 'node:inspector';
import { isMainThread } from 'node:worker_threads';

const cpuMs = () => {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
};
const microseconds = () => Number(process.hrtime.bigint() / 1000n);
const moment = () => ({ cpuMs: cpuMs(), at: microseconds() });
const noHolds = () => ({ cpuMs: 0, wallMs: 0, from: 0, to: 0 });

/** The functions in which the most samples between two moments fell, each with its callers. */
function busiest({ nodes, samples, timeDeltas, startTime }, { from, to }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  for (const node of nodes) for (const child of node.children ?? []) byId.get(child).parent = node;
  const pathOf = (node) => (node ? [node.callFrame.functionName, ...pathOf(node.parent)] : []);
  let at = startTime;
  const held = samples.filter((_, n) => (at += timeDeltas[n]) >= from && at <= to);
  const nameOf = (id) => pathOf(byId.get(id)).slice(0, -1).filter(Boolean).slice(0, 5).join(' < ');
  return [...Map.groupBy(held, (id) => nameOf(id).slice(0, 150))]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, 6)
    .map(([name, own]) => `${Math.round((100 * own.length) / held.length)}% ${name}`);
}

if (isMainThread) {
  const profiler = new URL(import.meta.url).searchParams.has('profile') ? new Session() : undefined;
  profiler?.connect();
  profiler?.post('Profiler.enable');
  let [longest, last] = [noHolds(), moment()];

  setInterval(() => {
    const now = moment();
    longest.wallMs = Math.max(longest.wallMs, (now.at - last.at) / 1000);
    if (now.cpuMs - last.cpuMs > longest.cpuMs)
      Object.assign(longest, { cpuMs: now.cpuMs - last.cpuMs, from: last.at, to: now.at });
    last = now;
  }, 1).unref();

  process.on('SIGUSR2', () =>
    // The turn that is under way must be counted first.
    setTimeout(() => {
      let profile = [];
      profiler?.post(
        'Profiler.stop',
        (error, done) => (profile = error ? [] : busiest(done.profile, longest)),
      );
      profiler?.post('Profiler.start');
      console.log(JSON.stringify({ ...longest, profile, peakMb: process.resourceUsage().maxRSS * 0.001024 }));
      [longest, last] = [noHolds(), moment()];
    }, 5),
  );
}
