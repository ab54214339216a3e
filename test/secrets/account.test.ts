import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { git, gitRepo, tempFolder, writeFiles } from '../support/folders.ts';
import { httpServer } from '../support/http-server.ts';
import { startReins } from '../support/plane.ts';
import { everythingIn } from '../support/stored.ts';

const fresh = () => `k9${randomBytes(15).toString('hex')}`;
const KEY = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

describe('G7 one account of secrets', () => {
  test('learns from every secret file, wherever it is and whenever it came', async () => {
    const [nested, late, outside, deep] = [fresh(), fresh(), fresh(), fresh()];
    const crowd = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`a${n}/index.ts`, '']));
    const { agent, approved, workspace, dataDir, plane } = await startReins({
      files: {
        ...crowd,
        'z/z/z/secrets.yaml': `stripe: ${deep}\n`,
        notes: deep,
        'apps/api/.env': `A=${nested}\nDB_PASSWORD=opensesame\n`,
      },
    });
    const other = tempFolder({ '.env.production': `B=${outside}\n` });
    const told = [await agent.call('read_file', { path: 'notes' })];
    writeFiles(workspace, { 'z/.env.development': `C=${late}\n` });
    const command = `cat apps/api/.env z/.env.development ${other}/.env.production`;
    told.push(await approved('run_shell', { command, unconfined: true }));
    expect(told.map(({ content, stdout }) => content ?? stdout)).toEqual([
      '[reins-masked:stripe]',
      'A=[reins-masked:A]\nDB_PASSWORD=[reins-masked:DB_PASSWORD]\nC=[reins-masked:C]\nB=[reins-masked:B]\n',
    ]);
    await plane.close();
    expect(everythingIn(dataDir)).not.toMatch(
      new RegExp([nested, late, outside, deep, 'opensesame'].join('|')),
    );
  });

  test('keeps what a command or a header labels off cards and out of the store, and still uses it', async () => {
    const { origin, seen } = await httpServer();
    const { agent, person, dataDir, plane, notices } = await startReins();
    const token = fresh();
    const shown = [];
    for (const [tool, args] of [
      [
        'run_shell',
        { command: `PGPASSWORD='open$e&same' sh -c 'printenv PGPASSWORD >&2; printenv PGPASSWORD | wc -c'` },
      ],
      [
        'run_shell',
        {
          command: `sh -c : -H "Authorization: Bearer ${token}" --api-key=swordfish || curl -u me:swordfish --version`,
          background: true,
        },
      ],
      ['http_request', { url: origin, headers: { 'X-Api-Key': 'marmalade' } }],
    ]) {
      const pending = await agent.call(tool, args);
      const card = await person.card();
      shown.push(card, await person.api('approvalPreview', { id: card.id }));
      await person.approve();
      shown.push(await agent.outcome(pending));
    }
    expect(shown[2]).toMatchObject({ stdout: '12\n', stderr: '[reins-masked:PGPASSWORD]\n' });
    expect(seen[0].headers['x-api-key']).toBe('marmalade');
    await plane.close();
    const everything = JSON.stringify([shown, notices]) + everythingIn(dataDir);
    expect(
      everything.match(new RegExp(`.{0,60}(${token}|e&same|e%26same|swordfish|marmalade)`, 'g')),
    ).toBeNull();
  });

  test.each(['bookshop', 'Zk2Vd9xLm4Tq1'])(
    'stores no spelling of a command with its password %s',
    async (word) => {
      const { agent, person, dataDir, plane } = await startReins();
      for (const command of [
        `curl "http://localhost/?a=1&b=2" -u me:${word}`,
        `sudo /usr/bin/curl -H 'A: b; c' -d '{\n}' -u me:${word} localhost`,
        `mysql -e "select 1;" -p${word}`,
        `bash -c 'mysql -e "select 1;" -p${word}'`,
        `cd app && timeout 5 env A=b mysql -e "select 1;" -p${word} | head`,
        `docker login -u me -p=${word}`,
        String.raw`bash -c "mysql -e \"select 1;\" -p${word}"`,
        `echo $(mysql -e "select 1;" -p${word}) 'unclosed`,
        `deploy --password=${word}`,
        `deploy --password ${word}`,
      ]) {
        const pending = await agent.call('run_shell', { command });
        await person.deny();
        await agent.outcome(pending);
      }
      await plane.close();
      expect(everythingIn(dataDir).match(new RegExp(`.{0,60}${word}`, 'g'))).toBeNull();
    },
  );

  test('G2 lets no label hide a program or an argument from a card', async () => {
    const { agent, person } = await startReins();
    for (const command of [
      `echo 'a TOKEN='b;reboot;''`,
      `rm 'a TOKEN='b src c''`,
      `node -e "f('a API_KEY='+evil()+'')"`,
    ])
      expect((await agent.call('run_shell', { command })).code, command).toBe('SENSITIVE_CONTENT');
    await agent.call('run_shell', { command: 'TOKEN=old-backups-2024 rm -r old-backups-2024' });
    expect((await person.card()).summary).toBe('run TOKEN=[reins-masked:TOKEN] rm -r old-backups-2024');
  });

  test("masks git's history of a secret file, whether or not the file is still there", async () => {
    const [live, gone] = ['live-Passw0rd!', 'opensesame'];
    const workspace = gitRepo({
      '.env.production': `DB_PASSWORD=${live}\n`,
      'old/.env': `SMTP_PASS=${gone}\n`,
    });
    git(workspace, 'rm', '--cached', '.env.production');
    git(workspace, 'rm', 'old/.env');
    git(workspace, 'commit', '--message', 'Remove secrets');
    const { agent } = await startReins({ workspace });
    const { stdout } = await agent.call('run_shell', { command: 'git log -p' });
    expect(stdout.match(/^[-+](DB|SMTP)_.*/gm).sort()).toEqual(
      ['+', '-'].flatMap((sign) =>
        ['DB_PASSWORD', 'SMTP_PASS'].map((name) => `${sign}${name}=[reins-masked:${name}]`),
      ),
    );
    expect(stdout).toContain(git(workspace, 'rev-parse', 'HEAD~'));
  });

  test('does not mangle code, or drop its lines from a search, for a word or a setting', async () => {
    const code = "const shop = 'bookshop', day = 86400000, order = 'created_at';";
    const { agent } = await startReins({
      files: {
        '.env': 'POSTGRES_PASSWORD=bookshop\nTOKEN_EXPIRES_MS=86400000\nSORT_KEY=created_at\n',
        'bookshop/a.ts': code,
      },
    });
    expect((await agent.call('search', { pattern: 'bookshop' })).matches).toEqual([
      { path: 'bookshop/a.ts', line: 1, text: code },
    ]);
  });

  test('counts a file as secret by what it holds, as well as by its name', async () => {
    const { agent, workspace, plane } = await startReins({
      files: {
        '.env': 'VITE_TITLE=Shop\n',
        '.env.test': 'NODE_ENV=test\nJWT_SECRET=test-secret\n',
        'locales/en/auth.json': '{"password":"Password"}',
        'test/tls.key': KEY,
      },
    });
    const status = async (command) => (await agent.call('run_shell', { command })).status;
    expect([await status('git diff'), await status('cat .env.test locales/en/auth.json')]).toEqual([
      'ok',
      'ok',
    ]);
    expect(await status('cat .env')).toBe('pending_approval');

    writeFiles(workspace, { '.env.test': `API_KEY=${fresh()}`, '.env.local': 'A=b', 'deploy.txt': KEY });
    expect([await status('git diff HEAD'), await status('tail -n 2 deploy.txt')]).toEqual([
      'pending_approval',
      'pending_approval',
    ]);
    expect(
      (await plane.secretFiles.in(workspace)).map((file) => file.slice(workspace.length + 1)).sort(),
    ).toEqual(['.env.local', '.env.test', '.git/config', 'deploy.txt']);
  });
});

describe('G7 a stored credential', () => {
  const policy = 'rules: [{ effect: allow, action: http/request, where: { host: 127.0.0.1 } }]';
  const secret = 'tango/foxtrot';

  test('is masked when it comes from the environment, and is for one name and one origin only', async () => {
    const other = await httpServer();
    const { origin } = await httpServer((request, response) => {
      const key = request.headers.authorization.slice('Bearer '.length);
      if (request.url === '/away')
        response.writeHead(302, { location: `${other.origin}/?k=${encodeURIComponent(key)}` });
      response.end(JSON.stringify({ saw: key }).replace('/', '\\/'));
    });
    const { agent, person } = await startReins({ policy, env: { REINS_SECRET_HTTP_PUBLIC_API: secret } });
    await person.api('saveCredential', { name: 'public-api', origin });
    await expect(person.api('saveCredential', { name: 'public_api', origin: other.origin })).rejects.toThrow(
      /same environment variable/,
    );
    expect((await agent.call('http_request', { url: origin })).body).toBe(
      '{"saw":"[reins-masked:REINS_SECRET_HTTP_PUBLIC_API]"}',
    );
    expect((await agent.call('http_request', { url: `${origin}/away` })).code).toBe('SENSITIVE_CONTENT');
    expect(other.seen).toEqual([]);
  });
});
