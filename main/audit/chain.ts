import { sha256 } from '../store/digest';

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
  return sha256(`${previous}:${seq}:${sha256(record)}`);
}
