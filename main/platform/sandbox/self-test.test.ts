import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { systemClock } from '../../../shared/clock.ts';
import { needs } from '../../../test/support/needs.ts';
import { Toolchain } from '../toolchain.ts';
import { chooseBackEnd } from './choose-back-end.ts';
import { selfTest } from './self-test.ts';

const toolchain = new Toolchain(process.env);
const real = chooseBackEnd(toolchain, systemClock);

/** The real back end, given other bounds or made to start something else. */
const altered = ({ bounds = (given) => given, launch = (confined) => confined, hasMounts = true }) => ({
  hasMounts,
  newPlace: (temporary) => ({
    async confine(original, given) {
      const confinement = await real.newPlace(temporary).confine(original, bounds(given));
      return { ...confinement, launch: launch(confinement.launch, original) };
    },
  }),
});
const without = (as: string) => (given) => ({
  ...given,
  restrictions: given.restrictions.filter((one) => one.as !== as),
});
/** Runs the line of the script that has this text in it outside the sandbox. */
const leaking =
  (text: string) =>
  (confined, { argv }) => {
    const line = argv[3].split('\n').find((one) => one.includes(text));
    const [port, client] = argv.slice(-2);
    return {
      ...confined,
      argv: [argv[0], '-c', `${line}; shift 2; exec "$@"`, '', port, client, ...confined.argv],
    };
  };

const canRun =
  process.platform === 'linux' && needs('the self-test', { bwrap: 'bubblewrap', socat: 'socat' });

describe.runIf(canRun)('the self-test', () => {
  test.each([
    [
      'write outside its workspace',
      { bounds: (given) => ({ ...given, writable: [dirname(given.workspace)] }) },
    ],
    ['read a secret file', { bounds: without('hidden') }],
    ['change a protected file', { bounds: without('read-only') }],
    ["connect to Reins' port", { launch: leaking('/dev/tcp') }],
    ["connect to Reins' socket", { launch: leaking('reins.sock') }],
    ["destroy git's objects", { bounds: without('store'), hasMounts: false }],
  ])('G1 fails a back end in which a command can %s, for that alone', async (leak, change) => {
    expect(await selfTest(altered(change), toolchain, systemClock)).toContain(
      `The sandbox failed its self-test: a confined command could ${leak}.`,
    );
  });

  test('fails a back end that refuses everything, or starts nothing', async () => {
    const readOnly = altered({ bounds: (given) => ({ ...given, writable: [], reserved: [] }) });
    expect(await selfTest(readOnly, toolchain, systemClock)).toMatch(
      /could not read and write in its workspace/,
    );
    const broken = altered({
      launch: (confined) => ({ ...confined, argv: ['sh', '-c', 'echo Bad profile >&2'] }),
    });
    expect(await selfTest(broken, toolchain, systemClock)).toMatch(/did not run to its end \(Bad profile\)/);
  });

  test('passes nothing if one of its attempts would fail anyway', async () => {
    const lacking = {
      find: (name, root) => (name === 'socat' ? '/no/such/socat' : toolchain.find(name, root)),
      pathOutside: (root) => toolchain.pathOutside(root),
    };
    expect(await selfTest(real, lacking, systemClock)).toMatch(
      /could not be tested.*connect to Reins' socket/,
    );
  });
});
