import type { Gap } from '../../../shared/audit';
import type { Entry } from '../../../shared/team/entries';
import type { TraceFilter } from '../../../shared/trace-filter';
import { sha256 } from '../../base/digest';
import type { EventRow } from '../chain/chain';
import { withoutContent } from '../chain/intent-content';
import { recordIn } from '../chain/records';
import type { Signer } from '../chain/signer';
import { sealOf } from '../chain/stand-in';
import { BundleText, VERSIONS } from './bundle-lines';

export interface BundleAbout {
  complete: boolean;
  filter: TraceFilter;
  content: boolean;
  pruned_through: number;
  gaps: Gap[];
  created_at: string;
  machine: string;
}

/** What decides a bundle's version. */
interface Needs {
  abridges: boolean;
  hasErasures: boolean;
  /** The logs of the teams that this device has been in, if its records have ballots. */
  entries: Entry[];
}

/** Reins 0.1.0 kept an edit's text in the record itself. This gives such a record without it, and undefined for any other. */
export function abridged(record: string): string | undefined {
  const event = recordIn(record);
  if (!event || !('trace' in event)) return undefined;
  const trace = withoutContent(event.trace);
  return trace === event.trace ? undefined : JSON.stringify({ ...event, trace });
}

/** Writes one device's own bundle. */
export class BundleWriter {
  private readonly text = new BundleText();

  constructor(
    private readonly write: (text: string) => void,
    private readonly about: BundleAbout,
    private readonly needs: Needs,
  ) {
    const { abridges, hasErasures, entries } = needs;
    const withoutBallots = abridges || hasErasures ? VERSIONS.abridged : VERSIONS.plain;
    write(this.text.header(entries.length > 0 ? VERSIONS.withBallots : withoutBallots));
    for (const entry of entries) write(this.text.line({ entry }));
  }

  add({ seq, link, record, content }: EventRow, previous: string): void {
    const shortened = this.needs.abridges ? abridged(record) : undefined;
    const line = this.text.line({
      seq,
      previous,
      link,
      record: shortened ?? record,
      record_digest: shortened ? sha256(record) : sealOf(seq, record)?.digest,
      content: (this.about.content && content) || undefined,
    });
    this.write(line);
  }

  seal(signer: Signer): number {
    this.write(this.text.seal(this.about, signer));
    return this.text.records;
  }
}
