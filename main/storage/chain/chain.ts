import { sha256 } from '../../base/digest';

export interface Head {
  seq: number;
  link: string;
}

/** What the first event follows. */
export const GENESIS: Head = { seq: 0, link: '0'.repeat(64) };

export interface EventRow extends Head {
  record: string;
  content: string | null;
}

export function nextLink(previous: string, seq: number, record: string): string {
  return linkOfDigest(previous, seq, sha256(record));
}

export function linkOfDigest(previous: string, seq: number, recordDigest: string): string {
  return sha256(`${previous}:${seq}:${recordDigest}`);
}

/** A record that has content ends with its digest, so this needs no parsing. */
export function contentDigestOf(record: string): string | undefined {
  return /,"content_digest":"([0-9a-f]{64})"\}$/.exec(record.slice(-90))?.[1];
}
