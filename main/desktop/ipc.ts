import { ipcMain } from 'electron';
import { ipcChannel, METHOD_NAMES } from '../../shared/console/contract';
import type { ControlPlane } from '../control-plane';
import type { ConsoleWindow } from './window';

/** The desktop app's only way into the console: it has no network route that decides (G1). */
export function serveIpc({ console, owner }: ControlPlane, window: ConsoleWindow): void {
  for (const method of METHOD_NAMES) {
    ipcMain.handle(ipcChannel(method), (event, input: unknown) => {
      if (!window.sent(event)) throw new Error('Only the Reins window may call the console.');
      return console.call(owner(), method, input);
    });
  }
  console.subscribe((event) => window.send(event));
}
