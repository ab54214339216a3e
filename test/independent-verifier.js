// Verifies a bundle from docs/bundle-format.md alone, with nothing of Reins. Usage: node independent-verifier.js FILE
import assert from 'node:assert';
import { createHash, createPublicKey, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';

const ZEROS = '0'.repeat(64);
const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const fromHex = (text) => Buffer.from(text, 'hex');
const fromBase64 = (text) => Buffer.from(text, 'base64url');
const toBase64 = (bytes) => Buffer.from(bytes).toString('base64url');
const keyOf = (key) => createPublicKey({ key, format: 'jwk' });
const ed25519 = (bytes) => keyOf({ kty: 'OKP', crv: 'Ed25519', x: toBase64(bytes) });
const signs = (key, statement, signature) =>
  /^[0-9a-f]{128}$/.test(signature) &&
  verify(null, Buffer.from(statement), ed25519(fromHex(key)), fromHex(signature));

/** Enough of CBOR for a COSE key: a map of integers and byte strings. */
function coseKeyIn(bytes) {
  let at = 0;
  function next() {
    const [kind, small] = [bytes[at] >> 5, bytes[at++] & 31];
    const width = small < 24 ? 0 : 2 ** (small - 24);
    const value = width ? bytes.readUIntBE((at += width) - width, width) : small;
    if (kind === 5) return new Map(Array.from({ length: value }, () => [next(), next()]));
    if (kind === 2) return bytes.subarray(at, (at += value));
    return kind === 1 ? -1 - value : value;
  }
  const cose = next();
  const field = (label) => toBase64(cose.get(label));
  if (cose.get(3) === -8) return [null, ed25519(cose.get(-2))];
  if (cose.get(3) === -7) return ['sha256', keyOf({ kty: 'EC', crv: 'P-256', x: field(-2), y: field(-3) })];
  assert.equal(cose.get(3), -257);
  return ['sha256', keyOf({ kty: 'RSA', n: field(-1), e: field(-2) })];
}

function hasSigned(person, origin, statement, assertion) {
  const passkey = person?.passkeys.find(({ id }) => id === assertion.passkey);
  if (!passkey) return false;
  const [data, clientData] = [assertion.authenticator_data, assertion.client_data].map(fromBase64);
  const client = JSON.parse(clientData);
  const [algorithm, key] = coseKeyIn(fromBase64(passkey.key));
  return (
    client.type === 'webauthn.get' &&
    client.origin === origin &&
    client.challenge === toBase64(sha256(statement)) &&
    data.subarray(0, 32).toString('hex') === sha256(new URL(origin).hostname) &&
    (data[32] & 0x05) === 0x05 &&
    verify(
      algorithm,
      Buffer.concat([data, fromHex(sha256(clientData))]),
      key,
      fromBase64(assertion.signature),
    )
  );
}

/** Gives each team, with its roster after each entry. */
function followLogs(entries) {
  const teams = [];
  for (const { body, assertion } of entries) {
    const { seq, previous, by, change } = JSON.parse(body);
    assert.equal(seq === 1, change.kind === 'founded', `founding at entry ${seq}`);
    if (seq === 1) teams.push({ ...change, id: sha256(body), last: ZEROS, rosters: [] });
    const team = teams.at(-1);
    assert(seq === team.rosters.length + 1 && previous === team.last, `order at entry ${seq}`);
    const roster = new Map(team.rosters.at(-1) ?? [[change.person.id, change.person]]);
    const admin = roster.get(by);
    assert(
      admin?.role === 'admin' && hasSigned(admin, team.origin, `reins-entry:${body}`, assertion),
      `entry ${seq}`,
    );
    if (change.kind === 'person') roster.set(change.person.id, change.person);
    if (change.kind === 'removed') roster.delete(change.person);
    const passkeys = [...roster.values()].flatMap((person) => person.passkeys);
    for (const field of ['id', 'key'])
      assert.equal(new Set(passkeys.map((passkey) => passkey[field])).size, passkeys.length);
    team.rosters.push(roster);
    team.last = sha256(body);
  }
  return teams;
}

function checkBallots({ seq, record }, device) {
  let trace;
  try {
    ({ trace } = JSON.parse(record));
  } catch {
    return;
  }
  for (const ballot of [trace?.ballots, trace?.decision?.ballots].filter(Array.isArray).flat()) {
    const { approval, card, outcome, comment, choice = '', person, roster, assertion } = ballot;
    assert(ballot.device === device && approval === trace.id, `ballot at ${seq}`);
    const signerIn = ({ rosters }) => rosters[roster - 1]?.get(person);
    const team = teams.find((each) => {
      const decision = JSON.stringify([each.id, device, approval, card, outcome, comment, choice, person]);
      return hasSigned(signerIn(each), each.origin, `reins-decision:${decision}`, assertion);
    });
    assert(team, `ballot's signature at ${seq}`);
    findings.add(`${approval} ${outcome} by ${signerIn(team).name}`);
  }
}

function checkRecord(line, last, maySkip, device) {
  const { seq, previous, link, record, record_digest, content, unproven } = line;
  assert(record_digest === undefined || version > 1, `abridged at ${seq}`);
  assert(version === 4 || (record !== undefined && !unproven), `record at ${seq}`);
  assert(maySkip ? seq > last.seq : seq === last.seq + 1, `order at ${seq}`);
  if (seq === last.seq + 1 && last.link) assert.equal(previous, last.link);
  assert.equal(link, sha256(`${previous}:${seq}:${record_digest ?? sha256(record)}`));
  if (content !== undefined) assert.equal(sha256(content), JSON.parse(record).content_digest);
  if (unproven) findings.add(`unproven ${device} ${seq}`);
  else if (version > 2 && record !== undefined) checkBallots(line, device);
}

function checkStandIn({ seq, record, record_digest }, keys) {
  const [, unsigned, digest, signature] = /^(.*,"stands_for":"(\w{64})"),"signature":"(\w{128})"\}$/s.exec(
    record,
  );
  assert.equal(digest, record_digest);
  assert(
    keys.some((key) => signs(key, `reins-erased:${seq}:${sha256(`${unsigned}}`)}`, signature)),
    `stand-in at ${seq}`,
  );
}

function checkChain([{ chain }, ...rest], hubKey) {
  const { key, after, cause = '', complete } = chain;
  const device = sha256(fromHex(key));
  assert(
    signs(hubKey, `reins-start:${device}:${after.seq}:${after.link}:${cause}`, after.countersignature),
    'start',
  );
  if (cause === 'fork' || cause === 'gap') findings.add(`${cause} ${device}`);
  let [last, isSigned] = [after, true];
  for (const line of rest) {
    if (line.head) {
      const { seq, link, signature, countersignature } = line.head;
      assert(seq === last.seq && link === last.link, `head at ${seq}`);
      assert(signs(key, `reins-checkpoint:${seq}:${link}`, signature), `signature at ${seq}`);
      assert(
        signs(hubKey, `reins-countersign:${device}:${seq}:${link}`, countersignature),
        `countersignature at ${seq}`,
      );
      isSigned = true;
      continue;
    }
    checkRecord(line, last, isSigned && !complete, device);
    if (line.record === undefined) assert(!complete, `record at ${line.seq}`);
    else if (line.record_digest) checkStandIn(line, [key, hubKey]);
    [last, isSigned] = [line, false];
  }
  assert(isSigned, 'the last head');
}

const bytes = readFileSync(process.argv[2]);
const sealStart = bytes.lastIndexOf('\n', -2) + 1;
const [header, ...texts] = bytes
  .subarray(0, sealStart - 1)
  .toString()
  .split('\n');
const version = [1, 2, 3, 4].find((known) => header === `{"format":"reins-bundle","version":${known}}`);
assert(version, 'header');

const { manifest: signed, signature } = JSON.parse(bytes.subarray(sealStart));
assert.deepEqual(
  bytes.subarray(sealStart),
  Buffer.from(`${JSON.stringify({ manifest: signed, signature })}\n`),
);
const manifest = JSON.parse(signed);
const fingerprint = sha256(fromHex(manifest.public_key));
assert(signs(manifest.public_key, `reins-bundle:${signed}`, signature), 'signature');
assert.equal(sha256(bytes.subarray(0, sealStart)), manifest.digest);

const lines = texts.map((text) => JSON.parse(text));
assert.equal(lines.filter((line) => 'record' in line).length, manifest.records);
const entries = [];
while (version > 2 && lines[0]?.entry) entries.push(lines.shift().entry);
const teams = followLogs(entries);
const findings = new Set(teams.map(({ id }) => `team ${id}`));

if (version === 4) {
  assert(teams.length === 1 && teams[0].hub_key === manifest.public_key, "the hub's key");
  const chains = [];
  for (const line of lines) {
    if (line.chain) chains.push([]);
    chains.at(-1).push(line);
  }
  for (const chain of chains) checkChain(chain, manifest.public_key);
  const whole = chains.map(([{ chain }]) => chain).filter(({ complete }) => complete);
  assert(
    whole.some(({ key }) => key === manifest.public_key),
    "the hub's own chain",
  );
  assert(!manifest.complete || whole.length === chains.length, 'complete');
} else {
  let last = { seq: manifest.pruned_through, link: manifest.pruned_through === 0 ? ZEROS : undefined };
  for (const line of lines) {
    checkRecord(line, last, !manifest.complete, fingerprint);
    last = line;
  }
}
console.log([`${fingerprint} ${manifest.complete ? 'complete' : 'selection'}`, ...findings].join('\n'));
