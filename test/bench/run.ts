// npm run bench [-- NAME... --traces N --data-dir DIR --case NAME --profile]. docs/performance.md has the method and the figures.
import { parseArgs } from 'node:util';
import { deciding } from './deciding.ts';
import { scratch } from './harness.ts';
import { history } from './history.ts';
import { command, files, hook, isolation, servedHook } from './latency.ts';
import { masking } from './masking.ts';
import { sessions } from './sessions.ts';
import { stalls } from './stalls/stalls.ts';
import { agents, rest } from './throughput.ts';
import { search, trail } from './trail.ts';
import { window } from './window.ts';

const BENCHMARKS = {
  files,
  agents,
  rest,
  deciding,
  command,
  history,
  masking,
  hook,
  served: servedHook,
  sessions,
  isolation,
  stalls,
  window,
  search,
  trail,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    traces: { type: 'string', default: '5000000' },
    'data-dir': { type: 'string' },
    case: { type: 'string', multiple: true },
    profile: { type: 'boolean' },
  },
});
const options = {
  traces: Number(values.traces),
  dataDir: values['data-dir'] ?? scratch(),
  cases: values.case,
  profile: values.profile,
};
for (const name of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
  if (!BENCHMARKS[name])
    throw new Error(`There is no benchmark ${name}. Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);
  await BENCHMARKS[name](options);
}
process.exit();
