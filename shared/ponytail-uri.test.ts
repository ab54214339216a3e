import { createHmac } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PonytailURI } from './ponytail-uri.ts';

const unicode = fc.string({ unit: 'binary', maxLength: 60 });
const patch = fc.record({
  authority: fc.constant('tool'),
  path: fc.constant('/file/patch'),
  query: fc.record(
    {
      path: unicode.filter((text) => text !== '' && !text.includes('\0')),
      old_text: unicode,
      new_text: fc.string({ unit: fc.constantFrom(...'%&=?#+ /25界') }),
      replace_all: fc.boolean(),
      nonce: unicode,
    },
    { requiredKeys: ['path', 'old_text', 'new_text'] },
  ),
});

describe('intent URIs', () => {
  test.each([
    [
      'ponytail://tool/file/read?path=/用户 文档/a.txt&encoding=utf8',
      'ponytail://tool/file/read?encoding=utf8&path=%2F%E7%94%A8%E6%88%B7%20%E6%96%87%E6%A1%A3%2Fa.txt',
    ],
    ['PONYTAIL://Tool/file/list?', 'ponytail://tool/file/list'],
    [
      "ponytail://tool/exec/shell?cmd=g++ '%61'*&nonce=1",
      'ponytail://tool/exec/shell?cmd=g%2B%2B%20%27a%27%2A&nonce=1',
    ],
    ['ponytail://tool/file/read?path=12&limit=1e1', 'ponytail://tool/file/read?limit=10&path=12'],
  ])('%s has one canonical form', (uri, canonical) => {
    expect(PonytailURI.normalize(uri)).toBe(canonical);
  });

  test.each([
    ['https://tool/file/read?path=a', 'scheme', /ponytail/],
    ['ponytail://root@tool/file/read?path=a', 'authority', /userinfo/],
    ['ponytail://tool:80/file/read?path=a', 'authority', /port/],
    ['ponytail://camera/on', 'authority', /"camera" is unknown/],
    ['ponytail://tool/file/../exec/shell?cmd=ls', 'path', /unknown/],
    ['ponytail://tool/file/read?path=a#b', 'fragment', /%23/],
    ['ponytail://tool/file/read?path=a&p%61th=b', 'query', /"path" is repeated/],
    ['ponytail://tool/file/read?path=a&__proto__=1', 'query', /"__proto__" is unknown/],
    ['ponytail://tool/file/read?path=100%', 'query', /%25/],
    ['ponytail://tool/file/read?path=%FF', 'query', /UTF-8/],
    ['ponytail://tool/file/read?path=a%00b', 'query', /NUL/],
    ['ponytail://tool/file/read?path=a&limit=many', 'query', /"limit" must be JSON/],
    ['ponytail://tool/file/read', 'query', /path/],
  ])('%s is refused at its %s', (uri, layer, message) => {
    expect(() => PonytailURI.parse(uri)).toThrow(
      expect.objectContaining({ name: 'URIInvalidError', layer, message: expect.stringMatching(message) }),
    );
  });

  test('build and parse round-trip any Unicode, and normalising is idempotent', async () => {
    await fc.assert(
      fc.property(patch, (parts) => {
        const uri = PonytailURI.build(parts);
        expect(PonytailURI.parse(uri)).toEqual({ scheme: 'ponytail', ...parts });
        expect(PonytailURI.normalize(uri)).toBe(uri);
      }),
      { numRuns: 500 },
    );
  });

  test('a signature is HMAC-SHA-256 of the canonical form', () => {
    const expected = createHmac('sha256', 'key')
      .update('ponytail://tool/file/read?limit=1&path=a%20b')
      .digest('hex');
    expect(PonytailURI.sign('ponytail://tool/file/read?path=a b&limit=1', 'key')).toBe(expected);
  });

  test('G2 any change to the intent or the key breaks a signature', async () => {
    await fc.assert(
      fc.property(patch, fc.nat(), fc.constantFrom(...'aZ09-_~'), (parts, position, inserted) => {
        const uri = PonytailURI.build(parts);
        const signature = PonytailURI.sign(uri, 'key');
        const at = position % (uri.length + 1);
        expect(PonytailURI.verify(uri, signature, 'key')).toBe(true);
        expect(PonytailURI.verify(uri, signature, 'other')).toBe(false);
        expect(PonytailURI.verify(uri.slice(0, at) + inserted + uri.slice(at), signature, 'key')).toBe(false);
      }),
      { numRuns: 500 },
    );
  });

  test('any text either parses or is refused by layer', async () => {
    const noise = fc.string({
      unit: fc.constantFrom('path', '=', '&', '%', '%2', 'limit', '[', '?', '\ud800', 'a', '1'),
    });
    await fc.assert(
      fc.property(noise, (query) => {
        try {
          PonytailURI.normalize(`ponytail://tool/file/read?${query}`);
        } catch (error) {
          expect(error.name).toBe('URIInvalidError');
        }
      }),
      { numRuns: 2000 },
    );
  });
});
