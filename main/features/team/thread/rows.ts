import type { AuditRecord } from '../../../../shared/audit';
import { clip } from '../../../../shared/clip';
import { formatBytes, MiB } from '../../../../shared/limits';
import { WIRE_LIMITS } from '../../../../shared/team/wire';
import { sha256 } from '../../../base/digest';
import type { EventRow } from '../../../storage/chain/chain';
import { parseRecord } from '../../../storage/chain/records';
import type { Signer } from '../../../storage/chain/signer';
import { sealOf, standInFor } from '../../../storage/chain/stand-in';

const RECORD_BYTES = MiB;
/** It leaves room for the rest of the message. */
const ROW_BYTES = WIRE_LIMITS.messageBytes - MiB;
const LONGEST_TEXT = 2000;

/** A stored record as it goes to the hub, and its size there. However large the record, this fits in a message. */
export function rowToSend({ seq, record, content }: EventRow, signer: Signer) {
  const size = Buffer.byteLength(record);
  if (size > RECORD_BYTES) {
    const digest = sha256(record);
    const standIn = standInFor(seq, outlineOf(parseRecord(record), size), digest, signer);
    return sized({ record: standIn, record_digest: digest });
  }
  const bare = { record, record_digest: sealOf(seq, record)?.digest };
  const whole = sized({ ...bare, content: content ?? undefined });
  return whole.bytes > ROW_BYTES ? sized(bare) : whole;
}

const sized = (row: { record: string; record_digest?: string; content?: string }) => ({
  row,
  bytes: Buffer.byteLength(JSON.stringify(row)),
});

function outlineOf({ content_digest, ...record }: AuditRecord, size: number): AuditRecord {
  const note = `This is an outline. The record has ${formatBytes(size)}, which is too much to send, and is whole on the device.`;
  const short = (text: string) => clip(text, LONGEST_TEXT);
  if (!('trace' in record)) {
    const { before, after, summary, ...rest } = record;
    return { ...rest, summary: `${short(summary)} ${note}` };
  }
  const { effects, parts, intent, verdict, message = '', ...trace } = record.trace;
  return {
    ...record,
    trace: {
      ...trace,
      intent: short(intent),
      verdict: verdict && { ...verdict, reason: short(verdict.reason) },
      message: `${note} ${short(message)}`.trim(),
    },
  };
}
