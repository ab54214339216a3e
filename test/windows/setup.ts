// Makes up for two things that Wine does differently from Windows, in the process of the tests alone.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Agent, setGlobalDispatcher } from 'undici';

// It refuses to connect a socket that is to be kept alive.
setGlobalDispatcher(new Agent({ connect: { keepAlive: false } }));

// It does nothing on a rename that changes only letter case.
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (from.toLowerCase() !== to.toLowerCase()) return renameSync(from, to);
  renameSync(from, `${from}~`);
  renameSync(`${from}~`, to);
};
syncBuiltinESMExports();
