// Verifies a bundle from docs/bundle-format.md alone, with nothing of Reins. Usage: node independent-verifier.js FILE
import assert from 'node:assert';
import { createHash, createPublicKey, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';

const sha256 = (data) => createHash('sha256').update(data).digest('hex');

const bytes = readFileSync(process.argv[2]);
const sealStart = bytes.lastIndexOf('\n', -2) + 1;
const [header, ...lines] = bytes
  .subarray(0, sealStart - 1)
  .toString()
  .split('\n');
const version = [1, 2].find((known) => header === `{"format":"reins-bundle","version":${known}}`);
assert(version, 'header');

const { manifest: signed, signature } = JSON.parse(bytes.subarray(sealStart));
assert.deepEqual(
  bytes.subarray(sealStart),
  Buffer.from(`${JSON.stringify({ manifest: signed, signature })}\n`),
);
assert.match(signature, /^[0-9a-f]{128}$/);

const manifest = JSON.parse(signed);
const rawKey = Buffer.from(manifest.public_key, 'hex');
const key = createPublicKey({
  key: { kty: 'OKP', crv: 'Ed25519', x: rawKey.toString('base64url') },
  format: 'jwk',
});
assert(verify(null, Buffer.from(`reins-bundle:${signed}`), key, Buffer.from(signature, 'hex')), 'signature');
assert.equal(sha256(bytes.subarray(0, sealStart)), manifest.digest);
assert.equal(lines.length, manifest.records);

let last = { seq: manifest.pruned_through, link: manifest.pruned_through === 0 ? '0'.repeat(64) : undefined };
for (const line of lines.map((text) => JSON.parse(text))) {
  const { seq, previous, link, record, record_digest, content } = line;
  assert(record_digest === undefined || version === 2, `abridged at ${seq}`);
  assert(manifest.complete ? seq === last.seq + 1 : seq > last.seq, `order at ${seq}`);
  if (seq === last.seq + 1 && last.link) assert.equal(previous, last.link);
  assert.equal(link, sha256(`${previous}:${seq}:${record_digest ?? sha256(record)}`));
  if (content !== undefined) assert.equal(sha256(content), JSON.parse(record).content_digest);
  last = line;
}
console.log(sha256(rawKey), manifest.complete ? 'complete' : 'selection');
