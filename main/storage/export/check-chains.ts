import type { ChainFault, VerifiedChain } from '../../../shared/audit';
import { countersignStatement, startStatement } from '../../../shared/team/wire';
import { sha256 } from '../../base/digest';
import { contentDigestOf, GENESIS, type Head, linkOfDigest } from '../chain/chain';
import { fingerprintOf, statementOf, verifierOf } from '../chain/signer';
import { sealOf } from '../chain/stand-in';
import { faultAt } from '../chain/verify-store';
import type { ChainLine, HeadLine, RecordLine } from './bundle-lines';

export class BundleFault extends Error {
  constructor(readonly fault: ChainFault) {
    super(fault.message);
  }
}

export const forged = (message: string, seq = 1) => new BundleFault({ seq, kind: 'forged', message });

/** The records of one chain in a bundle, which may skip some. Each method throws a `BundleFault`. */
export class ChainCheck {
  /** The number of its first record, or 0. */
  first = 0;
  isContiguous = true;
  records = 0;

  constructor(public head: Head = GENESIS) {}

  add({ seq, previous, link, record, record_digest, content }: RecordLine): void {
    if (seq <= this.head.seq) throw this.fault(seq, 'reordered');
    const isNext = seq === this.head.seq + 1;
    const digest = record_digest ?? (record === undefined ? '' : sha256(record));
    const isLinked = link === linkOfDigest(previous, seq, digest) && (!isNext || previous === this.head.link);
    if (!isLinked || (content !== undefined && sha256(content) !== contentDigestOf(record ?? '')))
      throw this.fault(seq, 'edited');
    this.isContiguous &&= isNext || this.first === 0;
    this.first ||= seq;
    this.head = { seq, link };
    if (record !== undefined) this.records++;
  }

  protected fault(seq: number, kind: ChainFault['kind']): BundleFault {
    return new BundleFault(faultAt(seq, kind));
  }
}

/**
 * A chain in a team's bundle. Every record leads, link by link, to a head that its device signed and the hub countersigned.
 * The hub puts what it exports through this too, so that it never signs what was changed in its database.
 */
export class TeamChainCheck extends ChainCheck {
  readonly device: string;
  private signedThrough: number;
  private readonly isByDevice: ReturnType<typeof verifierOf>;
  private readonly isByHub: ReturnType<typeof verifierOf>;

  constructor(
    private readonly chain: ChainLine,
    hubKey: string,
  ) {
    const { key, after, cause } = chain;
    super(after);
    this.device = fingerprintOf(key);
    this.signedThrough = after.seq;
    [this.isByDevice, this.isByHub] = [verifierOf(key), verifierOf(hubKey)];
    if (!this.isByHub(startStatement(this.device, after, cause), after.countersignature))
      throw this.forged(after.seq + 1, 'The hub did not sign where it starts.');
  }

  override add(line: RecordLine): void {
    const { seq, record, record_digest } = line;
    const next = this.head.seq + 1;
    const maySkip = !this.chain.complete && this.signedThrough === this.head.seq;
    if (seq > next && !maySkip) throw this.fault(next, 'removed');
    if (record === undefined && this.chain.complete) throw this.fault(seq, 'removed');
    if (record !== undefined && record_digest !== undefined) {
      const seal = sealOf(seq, record);
      const isSigned = [this.isByDevice, this.isByHub].some(
        (isBy) => seal && isBy(seal.statement, seal.signature),
      );
      if (seal?.digest !== record_digest || !isSigned) throw this.fault(seq, 'edited');
    }
    super.add(line);
  }

  sign({ signature, countersignature, ...head }: HeadLine): void {
    if (head.seq !== this.head.seq || head.link !== this.head.link)
      throw this.forged(
        this.signedThrough + 1,
        `Its records do not lead to the head that was signed at ${head.seq}.`,
      );
    if (!this.isByDevice(statementOf('checkpoint', head), signature))
      throw this.forged(this.signedThrough + 1, `The device did not sign record ${head.seq}.`);
    if (!this.isByHub(countersignStatement(this.device, head), countersignature))
      throw this.forged(this.signedThrough + 1, `The hub did not countersign record ${head.seq}.`);
    this.signedThrough = head.seq;
  }

  end(): VerifiedChain {
    const { device, records, signedThrough, chain } = this;
    if (signedThrough !== this.head.seq)
      throw this.forged(signedThrough + 1, `No signature covers its records from ${signedThrough + 1} on.`);
    const { name, owner, cause, after, pruned, complete } = chain;
    return { device, name, owner, cause, after: after.seq, pruned, complete, records };
  }

  protected override fault(seq: number, kind: ChainFault['kind']): BundleFault {
    return new BundleFault({ seq, kind, message: this.naming(faultAt(seq, kind).message) });
  }

  private forged(seq: number, message: string): BundleFault {
    return forged(this.naming(message), seq);
  }

  private naming(message: string): string {
    return `The chain of ${this.chain.name} (${this.device.slice(0, 12)}) is broken. ${message}`;
  }
}
