import { join } from 'node:path';

/** Where Reins keeps the files that a client's settings point to. No agent can reach into the data folder. */
export const supportFolder = (dataFolder: string, client: string) => join(dataFolder, 'clients', client);

/** It holds a file for each command that the client has been allowed to bring to Reins' shell, and has not yet. */
export const awaitedFolder = (dataFolder: string, client: string) =>
  join(supportFolder(dataFolder, client), 'awaited');
