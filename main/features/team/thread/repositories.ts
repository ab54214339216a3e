import { isAbsolute } from 'node:path';
import { LRUCache } from 'lru-cache';
import { MINUTE } from '../../../../shared/limits';
import { Git } from '../../../platform/git';
import { Toolchain } from '../../../platform/toolchain';
import { recordIn } from '../../../storage/chain/records';

const LONGEST_NAME = 300;

/** Names the repository that each workspace is a clone of, so that an auditor finds its work on every device. */
export class Repositories {
  private readonly known = new LRUCache<string, { name?: string }>({ max: 1000, ttl: 10 * MINUTE });
  private readonly toolchain: Toolchain;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    this.toolchain = new Toolchain(env);
  }

  /** By folder, for the traces among these records. */
  async of(rows: { record: string }[]): Promise<Record<string, string>> {
    const folders = rows.flatMap(({ record }) => {
      const event = recordIn(record);
      return event && 'trace' in event ? (event.trace.workspace ?? event.trace.scope) : [];
    });
    const names: Record<string, string> = {};
    for (const folder of new Set(folders.filter((each) => isAbsolute(each)))) {
      const found = this.known.get(folder) ?? { name: await this.lookUp(folder) };
      this.known.set(folder, found, { noUpdateTTL: true });
      if (found.name) names[folder] = found.name;
    }
    return names;
  }

  private async lookUp(folder: string): Promise<string | undefined> {
    const git = Git.forReading(this.toolchain, folder, this.env);
    const url = await git?.bytes(['config', '--get', 'remote.origin.url']).catch(() => undefined);
    return url && repositoryName(url.toString().trim());
  }
}

/** Such as `github.com/acme/api`, with no credentials. A remote on this disk has no name. */
export function repositoryName(remote: string): string | undefined {
  const url = URL.parse(remote.includes('://') ? remote : remote.replace(/^([^/\\:]{2,}):/, 'ssh://$1/'));
  if (!url?.hostname) return undefined;
  const name = `${url.hostname}${url.pathname}`.replace(/\/+/g, '/').replace(/(\.git)?\/?$/, '');
  return name.length > LONGEST_NAME ? undefined : name.toLowerCase();
}
