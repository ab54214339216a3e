import { contextBridge, ipcRenderer, type IpcRendererEvent } from 'electron';
import { type Bridge, type ConsoleEvent, ipcChannel, METHOD_NAMES } from '../shared/console/contract';

const subscribe: Bridge['subscribe'] = (listener) => {
  const forward = (_: IpcRendererEvent, event: ConsoleEvent) => listener(event);
  ipcRenderer.on(ipcChannel('event'), forward);
  return () => ipcRenderer.off(ipcChannel('event'), forward);
};

const methods = METHOD_NAMES.map((name) => [
  name,
  (input: unknown) => ipcRenderer.invoke(ipcChannel(name), input),
]);

contextBridge.exposeInMainWorld('reins', { ...Object.fromEntries(methods), subscribe });
