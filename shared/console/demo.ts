import { takes } from './method';

export const demoMethods = {
  /** Starts the demo agent in a temporary workspace. Its first request arrives as an approval. */
  startDemo: takes({}).gives(),
  /** Removes its agent, its folder and any rule that was made for that folder. */
  endDemo: takes({}).gives(),
  /** On the desktop, opens `status.demoUrl` in the person's browser. */
  openDemoPage: takes({}).gives(),
};
