import { EventEmitter } from 'node:events';
import type { AuditEvent, ControlEvent, TraceEvent } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import type { Trace, TraceContent } from '../../../shared/trace';
import type { Aside } from '../../base/aside';
import type { Head } from '../../storage/chain/chain';
import type { EncodedContent, EventStore, NewEvent, OpenTraceRecord } from '../../storage/chain/event-store';
import type { SignedHead } from '../../storage/chain/signer';
import type { Collection } from '../../storage/state';
import { maskAll, type Redactor } from '../secrets/redactor';

export type { EncodedContent };

interface Entry {
  event: AuditEvent;
  stored: NewEvent;
}

interface Group {
  entries: Entry[];
  committed: Promise<void>;
  commit(): void;
}

/** The one writer of the audit chain. */
export class Trail {
  readonly events = new EventEmitter<{ appended: [Head, AuditEvent]; failed: [error: unknown] }>();
  private group?: Group;

  constructor(
    private readonly store: EventStore,
    private readonly clock: Clock,
    private readonly redactor: Redactor,
  ) {}

  /**
   * Resolves once the event is committed, together with all that were appended in the same turn of the event loop.
   * The caller has masked it.
   */
  append(event: TraceEvent, content?: TraceContent | EncodedContent): Promise<void> {
    return this.enqueue(this.entryOf(event, content));
  }

  /** Makes large content ready for `append`, without holding the gate's thread. */
  encode(trace: Trace, content: TraceContent, aside: Aside): Promise<EncodedContent> {
    return this.store.encodeAside(trace, content, aside).catch((error: unknown) => {
      this.events.emit('failed', error);
      throw error;
    });
  }

  /** Tells of something that changes no state. Nobody waits for it, and a failure raises only the store's alert. */
  note(event: ControlEvent): void {
    this.enqueue(this.maskedEntryOf(event)).catch(() => {});
  }

  /**
   * Commits an event and the change of state that it tells of, to the disk, together or not at all.
   * `write` may only write to the store. Whatever else follows from the change comes after this returns.
   */
  change(event: ControlEvent, write?: () => unknown): void {
    this.flush();
    const entry = this.maskedEntryOf(event);
    this.commit(true, () => {
      write?.();
      return [entry];
    });
  }

  /** Removes a stored item. What has expired is gone even while nothing can be written; a revocation then fails. */
  end<T extends { id: string }>(
    items: Collection<T>,
    id: string,
    why: 'revoked' | 'expired',
    event: ControlEvent,
  ): void {
    try {
      this.change(event, () => items.remove(id));
    } catch (error) {
      if (why === 'revoked') throw error;
      items.forgetForThisRun(id);
    }
  }

  /** Signs the head that it follows, in the one transaction. Gives the new head. */
  checkpoint(sign: (head: Head) => SignedHead): Head {
    this.flush();
    return this.commit(true, (head) => [
      this.entryOf({ type: 'audit.checkpoint', summary: 'A checkpoint was signed.', after: sign(head) }),
    ]);
  }

  /** Commits what is waiting now. */
  flush(): void {
    this.group?.commit();
  }

  /** The traces that have been recorded but have not ended, oldest first. */
  openTraces(): OpenTraceRecord[] {
    return this.store.openTraces();
  }

  /** Removes content whose event the last run never got to append. */
  dropUnclaimedContent(): void {
    this.store.dropUnclaimedContent();
  }

  private enqueue(entry: Entry): Promise<void> {
    this.group ??= this.newGroup();
    this.group.entries.push(entry);
    return this.group.committed;
  }

  private newGroup(): Group {
    const entries: Entry[] = [];
    const scheduled = setImmediate(() => this.flush());
    let commit = () => {};
    const committed = new Promise<void>((resolve, reject) => {
      commit = () => {
        clearImmediate(scheduled);
        this.group = undefined;
        try {
          // G5: a mutation follows `trace.started`, so that must survive a loss of power.
          const sync = entries.some(({ event }) => event.type === 'trace.started');
          this.commit(sync, () => entries);
          resolve();
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
        }
      };
    });
    return { entries, committed, commit };
  }

  private commit(sync: boolean, entriesAfter: (head: Head) => Entry[]): Head {
    const appended: [Head, AuditEvent][] = [];
    let head: Head;
    try {
      head = this.store.commit({ sync }, () => {
        let last = this.store.head();
        for (const { event, stored } of entriesAfter(last))
          appended.push([(last = this.store.append(last, stored)), event]);
        return last;
      });
    } catch (error) {
      this.events.emit('failed', error);
      throw error;
    }
    for (const each of appended) this.events.emit('appended', ...each);
    return head;
  }

  private entryOf(event: AuditEvent, content?: TraceContent | EncodedContent): Entry {
    return { event, stored: this.store.encode(event, this.clock.now(), content) };
  }

  private maskedEntryOf(event: ControlEvent): Entry {
    return this.entryOf(maskAll(event, this.redactor.maskFor()));
  }
}
