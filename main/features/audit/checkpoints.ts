import type { ChainFault } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import { MINUTE, SECOND } from '../../../shared/limits';
import type { Trail } from '../../core/trail/trail';
import {
  type Anchor,
  ANCHOR_MISSING,
  faultAgainst,
  readAnchor,
  writeAnchor,
} from '../../storage/chain/anchor';
import { GENESIS } from '../../storage/chain/chain';
import { lastSeq } from '../../storage/chain/records';
import { Signer } from '../../storage/chain/signer';
import type { Db } from '../../storage/database';
import type { Keys } from '../../storage/keys';

/** A record is signed within this long. */
const CHECKPOINT_MS = 5 * SECOND;
/** Long, since each try adds a record and may make the keychain prompt. */
const RETRY_MS = 5 * MINUTE;

interface Listener {
  broken(fault: ChainFault): void;
  /** With the error if the checkpoint could not be kept. */
  taken(error?: unknown): void;
}

/** Signs the chain's head, in the chain and beside the key. It does nothing while nothing is recorded. */
export class Checkpoints {
  readonly signer: Signer;
  fault?: ChainFault;
  closed = false;
  private anchor?: Anchor;
  private cancel?: () => void;
  private cancelRetry?: () => void;
  private taking = Promise.resolve();

  constructor(
    private readonly db: Db,
    private readonly trail: Trail,
    private readonly keys: Keys,
    private readonly clock: Clock,
    private readonly listener?: Listener,
  ) {
    this.signer = new Signer(keys.derive('checkpoint'));
  }

  /** Must come before anything is appended. */
  async open(): Promise<void> {
    const found = await readAnchor(this.keys);
    const empty = lastSeq(this.db) === 0;
    const fault = found ? faultAgainst(found, this.db) : empty ? undefined : ANCHOR_MISSING;
    this.anchor = {
      ...(found ?? this.signer.signHead('checkpoint', GENESIS)),
      closed: false,
      fault: found?.fault ?? fault,
    };
    await writeAnchor(this.keys, this.anchor);
    this.fault = found?.fault;
    if (this.anchor.fault) this.found(this.anchor.fault);
    this.trail.events.on('appended', (_, { type }) => {
      if (type !== 'audit.checkpoint' && !this.closed)
        this.cancel ??= this.clock.after(CHECKPOINT_MS, () => void this.take());
    });
  }

  take(): Promise<void> {
    this.cancel?.();
    this.cancel = undefined;
    return (this.taking = this.taking
      .then(() => this.sign())
      .then(
        () => this.listener?.taken(),
        (error: unknown) => {
          this.listener?.taken(error);
          // A keychain is unlocked, or a disk is freed, without anything being recorded.
          if (!this.closed) this.cancelRetry = this.clock.after(RETRY_MS, () => void this.take());
        },
      ));
  }

  /** Keeps a break that was found by walking the chain, so that it is known after a restart too. */
  remember(fault: ChainFault): Promise<void> {
    this.found(fault);
    return this.take();
  }

  close(): Promise<void> {
    this.closed = true;
    return this.take();
  }

  private async sign(): Promise<void> {
    this.cancelRetry?.();
    const fault = this.anchor && faultAgainst(this.anchor, this.db);
    if (fault) this.found(fault);
    const { closed } = this;
    const head = this.trail.checkpoint((previous) => this.signer.signHead('checkpoint', previous));
    this.anchor = { ...this.signer.signHead('checkpoint', head), closed, fault: this.fault };
    await writeAnchor(this.keys, this.anchor);
  }

  private found(fault: ChainFault): void {
    if (!this.fault) this.trail.note({ type: 'audit.broken', summary: fault.message, after: fault });
    this.listener?.broken((this.fault ??= fault));
  }
}
