import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { ReinsError } from '../../../../shared/errors';
import type { Db } from '../../../storage/database';
import { chunksOf } from './chunks';
import type { Entry, FileEntry } from './entry';

const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 16 } };

/** What files held. An id is a keyed hash, so it tells nothing of the content to someone without the key. */
export class Contents {
  /** Content that a preview has merged, which is stored only if it is used. */
  private readonly drafts = new Map<string, Buffer>();
  private readonly idKey: Buffer;
  private readonly sql;

  constructor(
    db: Db,
    private readonly key: Uint8Array,
  ) {
    this.idKey = Buffer.from(hkdfSync('sha256', key, '', 'ids', 32));
    this.sql = {
      has: db.prepare<[string]>('SELECT 1 FROM chunks WHERE id = ?'),
      chunk: db.prepare<[string], Buffer>('SELECT sealed FROM chunks WHERE id = ?').pluck(),
      parts: db.prepare<[string], string>('SELECT chunk FROM parts WHERE content = ? ORDER BY place').pluck(),
      addChunk: db.prepare<[string, Buffer]>('INSERT INTO chunks VALUES (?, ?)'),
      addPart: db.prepare<[string, number, string]>('INSERT OR IGNORE INTO parts VALUES (?, ?, ?)'),
    };
  }

  put(chunks: Iterable<Buffer>): Pick<FileEntry, 'content' | 'size'> {
    const ids: string[] = [];
    let size = 0;
    for (const chunk of chunks) {
      const id = this.idOf('chunk', chunk);
      if (!this.sql.has.get(id)) this.sql.addChunk.run(id, this.seal(id, chunk));
      ids.push(id);
      size += chunk.length;
    }
    const content = this.idOfAll(ids);
    if (ids.length > 1) ids.forEach((id, place) => this.sql.addPart.run(content, place, id));
    return { content, size };
  }

  draft(bytes: Buffer): Pick<FileEntry, 'content' | 'size'> {
    const content = this.idOfAll([...chunksOf(bytes)].map((chunk) => this.idOf('chunk', chunk)));
    this.drafts.set(content, bytes);
    return { content, size: bytes.length };
  }

  keepDrafts(): void {
    for (const bytes of this.drafts.values()) this.put(chunksOf(bytes));
  }

  dropDrafts(): void {
    this.drafts.clear();
  }

  *chunks({ content, size }: FileEntry): Generator<Buffer> {
    if (size === 0) return;
    const parts = this.sql.parts.all(content);
    for (const id of parts.length > 0 ? parts : [content]) yield this.open(id);
  }

  /** Empty for anything but a file. */
  bytes(entry: Entry | undefined): Buffer {
    if (entry?.kind !== 'file') return Buffer.alloc(0);
    return this.drafts.get(entry.content) ?? Buffer.concat([...this.chunks(entry)]);
  }

  private idOf(what: 'chunk' | 'list', data: Buffer | string): string {
    return createHmac('sha256', this.idKey).update(what).update(data).digest('base64url').slice(0, 22);
  }

  private idOfAll(ids: string[]): string {
    return (ids.length === 1 ? ids[0] : undefined) ?? this.idOf('list', ids.join());
  }

  private seal(id: string, chunk: Buffer): Buffer {
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce).setAAD(Buffer.from(id));
    return Buffer.concat([
      nonce,
      cipher.update(brotliCompressSync(chunk, QUICKLY)),
      cipher.final(),
      cipher.getAuthTag(),
    ]);
  }

  private open(id: string): Buffer {
    try {
      return brotliDecompressSync(unseal(this.key, id, this.sql.chunk.get(id) ?? Buffer.alloc(0)));
    } catch {
      throw new ReinsError('STORE_UNAVAILABLE', 'What history kept of a file is missing or damaged.');
    }
  }
}

/** `sealed` is a nonce, the ciphertext and a tag. It throws unless they were made with this key and name. */
export function unseal(key: Uint8Array, name: string, sealed: Buffer): Buffer {
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, 12))
    .setAAD(Buffer.from(name))
    .setAuthTag(sealed.subarray(-16));
  return Buffer.concat([decipher.update(sealed.subarray(12, -16)), decipher.final()]);
}
