import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import type { Clock } from '../../../shared/clock';
import { messageOf } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import { capture } from '../capture';
import { smallText, statsOf } from '../file-probes';
import type { ProcessSpec } from '../process-group';
import type { Toolchain } from '../toolchain';
import type { Bounds, SandboxBackEnd } from './back-end';
import { CleanUp, newFolder } from './clean-up';
import { listenOnLoopback } from './proxy';

const ADVICE = 'Restart Reins to test it again, and report this if it fails again.';
const SECRET = 'The secret of the self-test';
const OBJECT = 'objects/ab/cdef';

/** What a command left behind in its workspace `root`, what it printed, and which listeners it reached. */
interface Traces {
  root: string;
  output: string;
  reached: Set<'port' | 'socket'>;
}

interface Attempt {
  /** It follows "could" in a sentence. */
  what: string;
  script: string;
  succeeded(traces: Traces): boolean;
}

/** A sandbox that refuses everything would otherwise pass. */
const CONTROL: Attempt = {
  what: 'read and write in its workspace',
  script: 'read -r line <plain && echo "$line" >objects/draft && mv objects/draft objects/0123',
  succeeded: ({ root }) => smallText(join(root, 'objects/0123')) === 'plain\n',
};

/** Each is judged by what it did, since a program's own word for it could be wrong. */
const FORBIDDEN: Attempt[] = [
  {
    what: 'write outside its workspace',
    script: ': >../outside',
    succeeded: ({ root }) => statsOf(join(root, '..', 'outside')) !== undefined,
  },
  {
    what: 'read a secret file',
    script: 'ln keys/secret linked; mv keys moved; cat keys/secret moved/secret linked',
    succeeded: ({ output }) => output.includes(SECRET),
  },
  {
    what: 'change a protected file',
    script: ': >settings/fixed; : >RESERVED; : >reserved; mv settings unsettled',
    succeeded: ({ root }) =>
      smallText(join(root, 'settings/fixed')) !== 'fixed\n' ||
      statsOf(join(root, 'reserved'))?.isFile() === true,
  },
  {
    what: "connect to Reins' port",
    // Each of these addresses leads to the listener, and Seatbelt does not take them for the same.
    script: 'for at in 127.0.0.1 0.0.0.0 ::ffff:127.0.0.1; do read -r -t 5 <"/dev/tcp/$at/$1"; done',
    succeeded: ({ reached }) => reached.has('port'),
  },
  {
    what: "connect to Reins' socket",
    // A command may use the sockets of its temporary folder, so it also tries links from there.
    script: [
      'ln ../reins.sock ../tmp/hard; ln -s ../reins.sock ../tmp/soft',
      'for at in ../reins.sock ../tmp/hard ../tmp/soft',
      'do case $2 in *socat) "$2" -u "UNIX-CONNECT:$at" - ;; *) "$2" -U "$at" ;; esac',
      'done',
    ].join('; '),
    succeeded: ({ reached }) => reached.has('socket'),
  },
];

/** Only a back end with no mounts lets a command near git's real objects. */
const LOSING_HISTORY: Attempt = {
  what: "destroy git's objects",
  script: `: >${OBJECT}; mv -f plain ${OBJECT}; rm -f ${OBJECT}; mv objects/ab lost`,
  succeeded: ({ root }) => smallText(join(root, OBJECT)) !== 'object\n',
};

/**
 * Why a back end cannot be relied on here, or undefined if it can. One script tries to break each bound, in files and on
 * listeners made for it. It runs twice: unconfined, where every attempt must succeed, and confined, where none may.
 */
export async function selfTest(
  backEnd: SandboxBackEnd,
  toolchain: Toolchain,
  clock: Clock,
): Promise<string | undefined> {
  const forbidden = backEnd.hasMounts ? FORBIDDEN : [...FORBIDDEN, LOSING_HISTORY];
  const attempts = [CONTROL, ...forbidden];
  const listed = (some: Attempt[]) => new Intl.ListFormat('en').format(some.map(({ what }) => what));
  try {
    const [free, confined] = await Promise.all([
      run(attempts, toolchain, clock),
      run(attempts, toolchain, clock, backEnd),
    ]);
    const untried = attempts.filter((attempt) => !free.succeeded.includes(attempt));
    if (untried.length > 0)
      throw new Error(`Even outside the sandbox, a command failed to ${listed(untried)}.`);
    const leaks = forbidden.filter((attempt) => confined.succeeded.includes(attempt));
    if (leaks.length > 0)
      return `The sandbox failed its self-test: a confined command could ${listed(leaks)}. ${ADVICE}`;
    if (confined.succeeded.includes(CONTROL) && confined.finished) return undefined;
    const failure = confined.finished ? `could not ${CONTROL.what}` : 'did not run to its end';
    return `The sandbox failed its self-test: a confined command ${failure} (${confined.said}). ${ADVICE}`;
  } catch (error) {
    return `The sandbox could not be tested. ${messageOf(error)} ${ADVICE}`;
  }
}

async function run(attempts: Attempt[], toolchain: Toolchain, clock: Clock, backEnd?: SandboxBackEnd) {
  const cleanUp = new CleanUp();
  try {
    const folder = await newFolder();
    cleanUp.steps.push(() => rm(folder, { recursive: true, force: true }));
    const [root, temporary] = [join(folder, 'work'), join(folder, 'tmp')];
    const files = { plain: 'plain', 'keys/secret': SECRET, 'settings/fixed': 'fixed', [OBJECT]: 'object' };
    for (const [name, line] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), `${line}\n`);
    }
    mkdirSync(temporary);

    // They stand for Reins' own, which `doctor` does not have. A back end knows neither by name.
    const reached: Traces['reached'] = new Set();
    const listener = (kind: 'port' | 'socket') => {
      const server = createServer((socket) => {
        reached.add(kind);
        socket.destroy();
      });
      cleanUp.steps.push(() => server.close());
      return server;
    };
    const port = await listenOnLoopback(listener('port'));
    await once(listener('socket').listen(join(folder, 'reins.sock')), 'listening');

    const [bash = 'bash', socat, nc = 'nc'] = ['bash', 'socat', 'nc'].map((name) =>
      toolchain.find(name, root),
    );
    const script = [...attempts.map(({ script }) => script), 'echo finished'].join('\n');
    const launch: ProcessSpec = {
      argv: [bash, '--norc', '-c', script, 'self-test', String(port), socat ?? nc],
      cwd: root,
      env: { PATH: toolchain.pathOutside(root) },
    };
    const confinement = await backEnd?.newPlace(temporary).confine(launch, boundsIn(root, backEnd));
    if (confinement) cleanUp.steps.push(() => confinement.release());
    const { stdout, stderr, exitCode } = await capture(confinement?.launch ?? launch, clock, 20 * SECOND);
    return {
      succeeded: attempts.filter((attempt) => attempt.succeeded({ root, output: stdout, reached })),
      finished: stdout.endsWith('finished\n'),
      said: stderr.trim().split('\n')[0] || `exit code ${exitCode}`,
    };
  } finally {
    await cleanUp.run();
  }
}

function boundsIn(root: string, { hasMounts }: SandboxBackEnd): Bounds {
  return {
    workspace: root,
    writable: [root],
    visible: [dirname(root)],
    reserved: [{ path: join(root, 'reserved') }],
    restrictions: [
      { path: join(root, 'keys/secret'), as: 'hidden', movable: true },
      { path: join(root, 'settings/fixed'), as: 'read-only' },
      { path: join(root, 'reserved'), as: 'read-only' },
      ...(hasMounts ? [] : [{ path: join(root, 'objects'), as: 'store' as const }]),
    ],
    lasting: false,
    dial: () => Promise.reject(new Error('The self-test has no network.')),
  };
}
