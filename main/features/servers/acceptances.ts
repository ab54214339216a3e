import { setMaxListeners } from 'node:events';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { ReinsError } from '../../../shared/errors';
import { toolNamed } from './pins';

/** A signal for each server's tool, which withdraws the calls that wait on it once it is no longer accepted. */
export class Acceptances {
  private readonly servers = new Map<string, Map<string, AbortController>>();

  of(server: string, tool: string): AbortSignal {
    const tools = this.servers.get(server) ?? new Map<string, AbortController>();
    const acceptance = tools.get(tool) ?? new AbortController();
    this.servers.set(server, tools.set(tool, acceptance));
    setMaxListeners(0, acceptance.signal);
    return acceptance.signal;
  }

  keepOnly(server: string, accepted: Tool[]): void {
    for (const [tool, acceptance] of this.servers.get(server) ?? []) {
      if (toolNamed(accepted, tool)) continue;
      this.servers.get(server)?.delete(tool);
      const message = `${tool} of ${server} was changed or removed while this waited, so it did not run. Tell the user.`;
      acceptance.abort(new ReinsError('APPROVAL_STALE', message));
    }
  }
}
