import { setMaxListeners } from 'node:events';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { ReinsError } from '../../../shared/errors';
import { toolNamed } from './pins';

/** A signal for each server's tool, which withdraws the calls that wait on it once it is no longer accepted. */
export class Standings {
  private readonly servers = new Map<string, Map<string, AbortController>>();

  of(server: string, tool: string): AbortSignal {
    const tools = this.servers.get(server) ?? new Map<string, AbortController>();
    const standing = tools.get(tool) ?? new AbortController();
    this.servers.set(server, tools.set(tool, standing));
    setMaxListeners(0, standing.signal);
    return standing.signal;
  }

  keepOnly(server: string, accepted: Tool[]): void {
    for (const [tool, standing] of this.servers.get(server) ?? []) {
      if (toolNamed(accepted, tool)) continue;
      this.servers.get(server)?.delete(tool);
      const message = `${tool} of ${server} was changed or removed while this waited, so it did not run. Tell the user.`;
      standing.abort(new ReinsError('APPROVAL_STALE', message));
    }
  }
}
