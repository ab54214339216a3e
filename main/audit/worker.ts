import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { TraceIndex } from './trace-index';

const index = new TraceIndex(String(workerData));

const functions = { page: index.page.bind(index), find: index.find.bind(index) };
export type WorkerFunctions = typeof functions;

createBirpc(functions, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
});
