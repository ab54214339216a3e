import { createHash, generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holdingsOf } from './file-secrets.ts';
import { KnownValues } from './known-values.ts';
import { MaskedStream } from './masked-stream.ts';
import { maskAll, maskOfFile, Redactor } from './redactor.ts';

const SEEDED = { seed: 14, numRuns: 300 };
const RANDOM = 'q7Zk2Vd9xLm4Tn8Rb3Wc';
const KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
});

const digestOf = (seed, encoding) => createHash('sha256').update(String(seed)).digest(encoding);
const machineMade = fc
  .tuple(fc.nat(), fc.constantFrom('hex', 'base64', 'base64url'))
  .map(([seed, encoding]) => digestOf(seed, encoding));
const anyText = fc.string({
  unit: fc.oneof(
    fc.constantFrom('\n', ' ', '"', '=', 'token', ': '),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  ),
});
const unmarked = (text) => text.replace(/\[reins-masked:[\w.-]+\]/g, '█');
const bare = new Redactor({}).maskFor();

function knowing(...values) {
  const redactor = new Redactor({});
  for (const value of values) redactor.learn('name', value);
  return redactor.maskFor();
}

describe('known values', () => {
  test('are found exactly where a plain search finds them', () => {
    const letters = (constraints) => fc.string({ unit: fc.constantFrom('a', 'b'), ...constraints });
    const values = fc.array(letters({ minLength: 8, maxLength: 12 }), { maxLength: 40, size: 'max' });
    const property = fc.property(values, letters({ maxLength: 200, size: 'max' }), (all, text) => {
      const known = new KnownValues();
      for (const value of all) known.add(value, 'name');
      const expected = [...text].flatMap((_, start) => {
        const lengths = all.filter((value) => text.startsWith(value, start)).map(({ length }) => length);
        return lengths.length > 0 ? { start, end: start + Math.max(...lengths), name: 'name' } : [];
      });
      expect(known.find(text)).toEqual(expected);
    });
    return fc.assert(property, SEEDED);
  });

  test('never survive, whatever they hold, however long, and as JSON and URLs write them', () => {
    const secret = fc.string({ unit: 'grapheme-ascii', minLength: 8, maxLength: 300, size: 'max' });
    const write = fc.constantFrom(
      (value) => value,
      encodeURIComponent,
      (value) => JSON.stringify(value).slice(1, -1),
      (value) => JSON.stringify(value).slice(1, -1).replaceAll('/', '\\/'),
    );
    const property = fc.property(secret, write, (value, written) => {
      expect(unmarked(knowing(value)(`前${written(value)}后`))).toBe('前█后');
    });
    return fc.assert(property, SEEDED);
  });

  test('that overlap are both covered', () => {
    expect(unmarked(knowing('abcdefgh12', 'gh12345678')('<abcdefgh12345678>'))).toBe('<█>');
  });
});

describe('masking', () => {
  const mixed = fc
    .array(fc.oneof(anyText, fc.constantFrom(RANDOM, KEY, `\nAPI_KEY=${digestOf(1, 'hex')}\n`)), {
      maxLength: 6,
    })
    .map((pieces) => pieces.join(''));

  test('keeps every line, and changes nothing the second time', () => {
    const property = fc.property(mixed, (text) => {
      const masked = knowing(RANDOM)(text);
      expect(masked).not.toContain(RANDOM);
      expect(masked.split('\n')).toHaveLength(text.split('\n').length);
      expect(knowing(RANDOM)(masked)).toBe(masked);
    });
    return fc.assert(property, SEEDED);
  });

  test('gives the same for a stream, wherever it is cut', () => {
    const diff = 'diff --git a/.env b/.env\n@@ -0,0 +1,2 @@\n+A=1\n+DB_PASSWORD=bookshop\n\ncommit 1\n';
    const property = fc.property(
      mixed,
      fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 }),
      (start, sizes) => {
        const text = `${start}\n${diff}`;
        const stream = new MaskedStream(knowing(RANDOM));
        let [passed, at] = ['', 0];
        for (let n = 0; at < text.length; n++)
          passed += stream.write(text.slice(at, (at += sizes[n % sizes.length])));
        expect(passed + stream.end()).toBe(knowing(RANDOM)(text));
      },
    );
    return fc.assert(property, SEEDED);
  });

  test('shows at most seven characters of a value that a stream is cut off in', () => {
    const value = Array.from({ length: 9 }, (_, n) => `${n}${RANDOM} `)
      .join('')
      .trim();
    const mask = knowing(value);
    for (let length = 8; length <= value.length; length++) {
      const stream = new MaskedStream(mask);
      const shown = stream.write(`a\nb ${value.slice(0, length)}`) + stream.end({ cutOff: true });
      expect(unmarked(shown)).toMatch(/^a\nb █+[^█]{0,7}$/);
    }
  });

  test('finds a secret that a very long line of a stream is cut in', () => {
    const stream = new MaskedStream(knowing(RANDOM));
    const line = '.'.repeat(300_000);
    const passed = stream.write(line + RANDOM.slice(0, 9)) + stream.write(RANDOM.slice(9)) + stream.end();
    expect(unmarked(passed)).toBe(`${line}█`);
  });

  test.each([
    'const token = next(); let password: string;',
    "fetch(url, { headers: { Authorization: `Bearer ${token}` }, credentials: 'same-origin' })",
    'SECRET_KEY = os.environ["SECRET_KEY"]\nconnect(password=settings.DB_PASSWORD_V2, api_key=api_key)',
    'const apiKey = process.env.OPENAI_API_KEY_V2; password = base64Sha256Of(x1, y2)',
    '{ "password": "Passwort", "key": "9f86d081884c7d659a2feaa0c55ad015", "nextPageToken": "q7Zk2Vd9xLm4Tn8Rb3Wc" }',
    'API_KEY=your-key-here\nPOSTGRES_PASSWORD: bookshop\nAKIAIOSFODNN7EXAMPLE',
    "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) parseTheUnencryptedPrivateKey(pem)",
    'Send a Bearer token, or pass --password interactively.',
  ])('leaves code and prose alone: %s', (text) => expect(bare(text)).toBe(text));

  test.each([
    [`> Authorization: Bearer ${RANDOM}`, '> Authorization: Bearer █'],
    [`{"client_secret":"${RANDOM}"}`, '{"client_secret":"█"}'],
    [`"{\\"password\\": \\"${RANDOM}\\"}"`, '"{\\"password\\": \\"█\\"}"'],
    [`DEPLOY_TOKEN=${RANDOM}`, 'DEPLOY_TOKEN=█'],
    ['x\n-DB_PASSWORD=Summer-2019!', 'x\n-DB_PASSWORD=█'],
    [`SG.${'a1'.repeat(11)}.${'b'.repeat(43)} dckr_pat_${'c'.repeat(27)}`, '█ █'],
  ])('knows %s by its shape', (text, masked) => expect(unmarked(bare(text))).toBe(masked));

  test('treats a field as it would the same name in a text', () => {
    const masked = maskAll({ password: RANDOM, rows: [['x-api-key', RANDOM]], id: RANDOM }, bare);
    expect(JSON.parse(unmarked(JSON.stringify(masked)))).toEqual({
      password: '█',
      rows: [['x-api-key', '█']],
      id: RANDOM,
    });
  });
});

describe('a command', () => {
  test.each([
    'PGPASSWORD=█ psql bookshop',
    "export DB_PASSWORD='█'; cd bookshop",
    'curl -H "Authorization: Bearer █" localhost/bookshop',
    "curl -H 'X-Api-Key: █' 'localhost/?a=1&access_token=█&b=2'",
    'tool --api-key=█ --token █ --name bookshop',
    'curl -s -u admin:█ localhost',
    'curl -o /tmp/curl -u admin:█ localhost',
    'mysql -h mysql -D mysql -p█',
    'mysql -u root -p█ bookshop',
    'curl -s \\\n  -H "Accept: a; q=1" \\\r\n  -u admin:█ localhost',
    'curl "http://localhost/?a=1&b=2" -sSu jörg@work/token:█',
    'curl -u admin:█ --proxy-user me:█ localhost',
    'mysql -e "select * from mysql.user;"\t-p█',
    `ssh host 'cd app && mariadb-dump -p█ shop'`,
    'sshpass -p █ ssh -p 2222 host',
    'docker run curlimages/curl:8.5.0 -4u admin:█ localhost',
    '$(which curl) -u "$USER":█ localhost',
    '${MYSQL:-mysql5.7} -p█',
    'docker --config ci login -u me -p █',
    'docker.exe -H tcp://localhost \\\n  login -p=█',
    'curl localhost 2>&1 -u me:█',
    'docker run --name mysql -p3306:3306 image mysql -p█',
    String.raw`bash -c 'curl -d '\''a b'\'' -u admin:█ localhost'`,
    `curl -d '{"user":"bookshop","password":"█"}' localhost`,
    `psql -c "ALTER ROLE bookshop PASSWORD '█'"`,
  ])('hides what it labels: %s', (shape) => {
    for (const value of ['bookshop', 'hunter2', RANDOM])
      expect(unmarked(new Redactor({}).maskCommand(shape.replaceAll('█', value)))).toBe(shape);
  });

  test.each([
    'TOKEN=$GITHUB_TOKEN API_KEY="$(cat key)" make',
    'sort --key=2 a; ssh-keygen -f key; mkdir -p a; docker login --password-stdin host',
    'curl localhost; sort -u a:b && mysql shop | tar -pxf a\nmkdir -p b',
    'ssh localhost "mysql shop" && find . -name "*.sql" -print',
    'find . -path ./mysql -prune; sshpass -e ssh host mkdir -p logs',
    'docker run -v data:/var/lib/mysql -p3306:3306 --name my-curl -u 1000:1000 alpine',
    'grep "TOKEN=" a && grep -n "password: " b',
    'git commit -m "auth: refresh the token" --author=Ann',
    'MAX_TOKENS=4096 SORT_KEY=created_at TOKEN_FILE=./token python -c "f(token=access_token)"',
  ])('is otherwise shown whole: %s', (line) => expect(new Redactor({}).maskCommand(line)).toBe(line));
});

describe('a secret file', () => {
  test('teaches a password in Chinese, but no single word of another script', () => {
    const mask = maskOfFile('.env', ['A_PASSWORD=鲸落霜桥琴雾砚舟枫灯\nB_PASSWORD=библиотека\n']);
    expect(unmarked(mask('鲸落霜桥琴雾砚舟枫灯 библиотека'))).toBe('█ библиотека');
  });

  test('teaches a random value under any name, however the file was saved', () => {
    const line = fc.constantFrom(
      'A=█',
      'export A="█" # note',
      "  a: '█'",
      'a = "█"',
      '{"a": ["█"]}',
      '# OLD=█',
      '█',
    );
    const property = fc.property(machineMade, line, fc.boolean(), (value, shape, windows) => {
      const text = `${windows ? '\uFEFF' : ''}${shape.replace('█', value)}${windows ? '\r\n' : ''}`;
      expect(unmarked(maskOfFile('.env', [text])(`(${value})`))).toBe('(█)');
    });
    return fc.assert(property, SEEDED);
  });

  test.each([
    ['.npmrc', '//host/:_authToken=tango-1234\n'],
    ['.pgpass', 'host:5432:*:me:tango-1234\n'],
    ['.netrc', 'machine host login me password tango-1234\n'],
    ['.git-credentials', 'https://me:tango-1234@host\n'],
    ['.env', 'DATABASE_URL=postgres://me:tango%2D1234@host/db\n'],
    ['.env', 'STORE="Server=db;Password=tango-1234;Pooling=true"'],
    ['.aws/credentials', '[default]\naws_secret_access_key = tango-1234\n'],
    ['secrets.yaml', 'db:\n  password: |\n    tango-1234\n'],
    ['master.key', 'tango-1234'],
  ])('is read as %s', (path, text) => expect(unmarked(maskOfFile(path, [text])('(tango-1234)'))).toBe('(█)'));

  test('teaches a word only beside its name, and a setting not at all', () => {
    const file =
      'POSTGRES_PASSWORD=bookshop\nPIN_SECRET=4711\nTOKEN_EXPIRES_MS=86400000\nSORT_KEY=created_at\n';
    const mask = maskOfFile('.env', [file]);
    const code = "cd bookshop; const TOKEN_EXPIRES_MS = 86400000; order({ key: 'created_at', port: 4711 })";
    expect(mask(code)).toBe(code);
    expect(unmarked(mask(`${file}password: 'bookshop'`))).toBe(
      `${file.replace(/bookshop|4711/g, '█')}password: '█'`,
    );
  });

  test.each([
    ['.env.test', '# For tests\nNODE_ENV=test\nJWT_SECRET=test-secret\nURL=http://localhost:3000\n', true],
    ['locales/de/auth.json', '{"password":"Passwort","token_expired":"Das Token ist abgelaufen."}', true],
    ['ca.pem', `-----BEGIN CERTIFICATE-----\n${digestOf(1, 'base64')}\n-----END CERTIFICATE-----\n`, true],
    ['.env.test', 'DB_PASSWORD=bookshop', false],
    ['auth.json', '{"host":{"password":"bookshop"}}', false],
    ['locales/de/auth.json', `{"key":"${RANDOM}"}`, false],
    ['a.pem', KEY, false],
    ['a.pem', 'not understood', false],
  ])('%s holding %j is harmless: %s', (path, text, harmless) =>
    expect(holdingsOf(path, text).harmless).toBe(harmless),
  );
});
