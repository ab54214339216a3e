import { takes } from './method';

export const demoMethods = {
  /** Starts the demo agent in a temporary workspace. Its first request arrives as an approval. */
  startDemo: takes({}).gives(),
  /** On the desktop, opens `status.demoUrl` in the person's browser. */
  openDemoPage: takes({}).gives(),
};
