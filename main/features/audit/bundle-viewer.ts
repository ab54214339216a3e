import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { OpenBundle } from '../../../shared/console/traces';
import { ReinsError } from '../../../shared/errors';
import { randomId } from '../../base/digest';
import type { Thread } from '../../base/threads';
import type { AuditWork } from '../../storage/audit-worker';
import { TrailReader } from '../../storage/chain/trail-reader';

/** A tab that is closed does not say so, and so the oldest bundle gives way. */
const MOST_OPEN = 8;

/** The bundles that are open for reading. Each is unpacked apart from this Reins' own trail, and removed on closing. */
export class BundleViewer {
  private readonly bundles = new Map<string, { folder: string; reader: TrailReader }>();

  constructor(private readonly newThread: (folder: string) => Thread<AuditWork>) {}

  readerOf(id: string): TrailReader {
    const bundle = this.bundles.get(id);
    if (!bundle)
      throw new ReinsError('NOT_FOUND', 'This bundle is no longer open. Close it, and open it again.');
    return bundle.reader;
  }

  async open(file: string): Promise<OpenBundle> {
    const id = randomId();
    const folder = await mkdtemp(join(tmpdir(), 'reins-bundle-'));
    const reader = new TrailReader(this.newThread(folder));
    this.bundles.set(id, { folder, reader });
    try {
      const verification = await reader.thread.use((work) => work.unpack(file));
      await Promise.all([...this.bundles.keys()].slice(0, -MOST_OPEN).map((old) => this.close(old)));
      return { id, file, verification };
    } catch (error) {
      await this.close(id);
      throw error;
    }
  }

  async close(id: string): Promise<void> {
    const bundle = this.bundles.get(id);
    if (!bundle) return;
    this.bundles.delete(id);
    await bundle.reader.thread.close();
    await rm(bundle.folder, { recursive: true, force: true });
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.bundles.keys()].map((id) => this.close(id)));
  }
}
