// One script, in QuickJS, on a thread of its own. The main thread keeps its time, and ends the thread.
import { parentPort, workerData } from 'node:worker_threads';
import variant from '@jitl/quickjs-singlefile-cjs-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from 'quickjs-emscripten-core';
import { z } from 'zod';
import { messageOf, toReinsError } from '../../../shared/errors';
import { KiB, MiB } from '../../../shared/limits';
import { PonytailURI, type URIParts } from '../../../shared/ponytail-uri';
import guestSource from './guest.js?raw';
import type { FromScript, ScriptFailure, ScriptJob, ToScript } from './messages';
import { wrap } from './wrap';

const MOST = {
  invokes: 1000,
  timers: 1000,
  logLines: 1000,
  logCharacters: 256 * KiB,
  resultCharacters: 2 * MiB,
};
const PAGE_BYTES = 64 * KiB;
/** The engine is built to start with this much, of which its own stack and data take about 6 MiB. */
const ENGINE = { leastBytes: 16 * MiB, ownBytes: 6 * MiB, stackBytes: 512 * KiB };

const post = (message: FromScript) => parentPort?.postMessage(message);

function end(message: FromScript): never {
  post(message);
  process.exit();
}
const fail = (failure: ScriptFailure) => end({ type: 'failed', failure });
const overLimit = (message: string) => fail({ name: 'RangeError', code: 'LIMIT_EXCEEDED', message });

async function run({ code, memoryBytes }: ScriptJob): Promise<void> {
  // The size of the WebAssembly memory is the limit that nothing in the script can get around.
  const pages = Math.ceil(Math.max(ENGINE.leastBytes, memoryBytes + ENGINE.ownBytes) / PAGE_BYTES);
  const wasmMemory = new WebAssembly.Memory({ initial: ENGINE.leastBytes / PAGE_BYTES, maximum: pages });
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newRuntime();
  runtime.setMemoryLimit(memoryBytes);
  runtime.setMaxStackSize(ENGINE.stackBytes);
  const vm = runtime.newContext();

  const actions = new Set<number>();
  const timers = new Map<number, NodeJS.Timeout>();
  const used = { ids: 0, invokes: 0, logLines: 0, logCharacters: 0 };
  let returned: string | undefined;

  const functions: Record<string, (argument: string) => string | number | undefined> = {
    log(text) {
      const wasFull = used.logLines > MOST.logLines || used.logCharacters > MOST.logCharacters;
      const isFull =
        ++used.logLines > MOST.logLines || (used.logCharacters += text.length) > MOST.logCharacters;
      if (!wasFull) post({ type: 'log', text: isFull ? '(The rest of the log was dropped.)' : text });
    },
    build(json) {
      try {
        return JSON.stringify({ uri: PonytailURI.build(JSON.parse(json) as URIParts) });
      } catch (error) {
        return JSON.stringify({ status: 'error', code: 'URI_INVALID', message: messageOf(error) });
      }
    },
    invoke(uri) {
      if (++used.invokes > MOST.invokes) overLimit(`A script may invoke ${MOST.invokes} actions.`);
      actions.add(++used.ids);
      post({ type: 'invoke', id: used.ids, uri });
      return used.ids;
    },
    setTimer(ms) {
      if (timers.size >= MOST.timers) overLimit(`A script may have ${MOST.timers} timers at once.`);
      const id = ++used.ids;
      timers.set(
        id,
        setTimeout(() => timers.delete(id) && resume(id, ''), Math.max(0, Math.min(Number(ms), 2 ** 31 - 1))),
      );
      return id;
    },
    clearTimer(id) {
      clearTimeout(timers.get(Number(id)));
      timers.delete(Number(id));
    },
    done: (json) =>
      void (returned = json.length > MOST.resultCharacters ? overLimit('A script may return 2 MiB.') : json),
    fail: (json) => fail(JSON.parse(json) as ScriptFailure),
  };
  const host = vm.newObject();
  for (const [name, implementation] of Object.entries(functions)) {
    const bridged = vm.newFunction(name, (argument) => {
      const result = implementation(vm.getString(argument));
      return typeof result === 'number'
        ? vm.newNumber(result)
        : typeof result === 'string'
          ? vm.newString(result)
          : undefined;
    });
    vm.setProp(host, name, bridged);
  }
  const guest = vm.evalCode(`(${guestSource.replace('export ', '')})`, 'reins').unwrap();
  const entries = vm.callFunction(guest, vm.undefined, host).unwrap();

  /** Lets the script run until it can go no further, and then says what it is waiting for. */
  function enter(name: string, ...args: QuickJSHandle[]): void {
    post({ type: 'running' });
    vm.callMethod(entries, name, args).unwrap().dispose();
    for (const argument of args) argument.dispose();
    runtime.executePendingJobs().unwrap();
    if (actions.size > 0) post({ type: 'waiting' });
    else if (timers.size > 0) return;
    else if (returned === undefined)
      fail({ name: 'Error', message: 'The script is waiting for a promise that nothing will settle.' });
    else end({ type: 'done', value: JSON.parse(returned) });
  }
  function resume(id: number, json: string): void {
    enter('resume', vm.newNumber(id), vm.newString(json));
  }

  parentPort?.on(
    'message',
    ({ id, result }: ToScript) => actions.delete(id) && resume(id, JSON.stringify(result)),
  );
  enter('start', vm.evalCode(wrap(code), 'script').unwrap());
}

/** What the engine or the parser throws, rather than the script. */
function crash(error: unknown): never {
  const line = z.object({ loc: z.object({ line: z.number() }) }).safeParse(error).data?.loc.line;
  const outOfMemory = error instanceof WebAssembly.RuntimeError;
  return fail({
    name: error instanceof Error ? error.name : 'Error',
    message: outOfMemory ? 'out of memory' : toReinsError(error).message,
    line,
  });
}

process.on('uncaughtException', crash);
run(workerData as ScriptJob).catch(crash);
