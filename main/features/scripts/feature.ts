import { join } from 'node:path';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { runScript } from './run-script';

export const startScripts = ({ host, clock }: Needs<'host' | 'clock'>): Feature => ({
  actions: {
    'tool/script/run': { reins: runScript(join(host.buildFolder, 'main', 'script-worker.cjs'), clock) },
  },
});
