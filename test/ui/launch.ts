import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { _electron, chromium, type Page } from 'playwright-core';
import type { Input, MethodName, Output, Reply } from '../../shared/console/contract';
import { REINS } from '../support/command.ts';
import { needs, skip, which } from '../support/needs.ts';

const ROOT = join(import.meta.dirname, '../..');
const TIMEOUT_MS = 20_000;

/** A running Reins with its interface open. Launching in the same `home` again is a restart. */
export interface Console {
  page: Page;
  dataDir: string;
  close(): Promise<void>;
}

export const canRunBrowser = (suite: string) => needs(suite, { chromium: 'chromium' });

/** Loading `electron` would download a missing binary, so this only looks for it. */
export function canRunDesktop(suite: string): boolean {
  const installed =
    process.env.ELECTRON_OVERRIDE_DIST_PATH ?? existsSync(join(ROOT, 'node_modules/electron/path.txt'));
  if (!installed) return skip(suite, 'npx install-electron');
  return hasDisplay() || needs(suite, { Xvfb: 'xvfb' });
}

export function launchBrowser(home: string, { flags = [] as string[] } = {}) {
  return launching(async (started) => {
    const dataDir = join(home, 'data');
    const args = [REINS, 'serve', '--port', '0', '--json', '--data-dir', dataDir, ...flags];
    const server = started.adopt(
      spawn(process.execPath, args, { env: environment(home), stdio: ['pipe', 'pipe', 'inherit'] }),
      stop,
    );
    const readLine = lineReader(server.stdout);
    const readLink = async (): Promise<string> => JSON.parse(await readLine()).consoleUrl;
    const usedLink = await readLink();
    const browser = started.use(await chromium.launch({ executablePath: which('chromium') }));
    const context = await browser.newContext({
      viewport: { width: 1180, height: 720 },
    });
    const page = await context.newPage();
    await page.goto(usedLink);
    function newLink() {
      server.stdin.write('\n');
      return readLink();
    }
    return { page, dataDir, usedLink, newLink };
  });
}

export function launchDesktop(home: string) {
  return launching(async (started) => {
    const dataDir = join(home, 'data');
    const display = await openDisplay(started);
    const app = started.use(
      await _electron.launch({
        executablePath: createRequire(import.meta.url)('electron'),
        cwd: ROOT,
        args: [
          '.',
          '--data-dir',
          dataDir,
          '--port',
          '0',
          ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
        ],
        env: { ...environment(home), ...display },
      }),
    );
    return { app, page: await app.firstWindow(), dataDir };
  });
}

/** Waits for the interface. Whatever was started is ended by `close`, or at once if the launch fails. */
async function launching<T extends Omit<Console, 'close'>>(
  start: (started: AsyncDisposableStack) => Promise<T>,
): Promise<T & Console> {
  const started = new AsyncDisposableStack();
  const close = () => started.disposeAsync();
  try {
    const running = await start(started);
    running.page.context().setDefaultTimeout(TIMEOUT_MS);
    await running.page.getByRole('navigation').waitFor();
    return { ...running, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Calls a console method as the open page, for set-up that is not what a test is about. */
export async function callConsole<M extends MethodName>(
  page: Page,
  method: M,
  input: Input<M>,
): Promise<Output<M>> {
  const reply: Reply<Output<M>> = await page.evaluate(
    async ([name, body]) => {
      if (window.reins) return window.reins[name](body);
      const authorization = `Bearer ${sessionStorage.getItem('reins.credential')}`;
      const headers = { authorization, 'content-type': 'application/json' };
      return (
        await fetch(`/console/api/${name}`, { method: 'POST', headers, body: JSON.stringify(body) })
      ).json();
    },
    [method, input] as const,
  );
  if (!reply.ok) throw new Error(reply.message);
  return reply.value;
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

export async function openScreen(page: Page, name: string): Promise<void> {
  await page.getByRole('navigation').getByRole('button', { name }).click();
  await page.getByRole('heading', { name, level: 1 }).waitFor();
}

/** Nothing of the developer's own: no settings, and no session bus on which to find their keychain. */
function environment(home: string) {
  const temporary = join(home, 'tmp');
  mkdirSync(temporary, { recursive: true });
  return {
    ...process.env,
    HOME: home,
    TMPDIR: temporary,
    SHELL: '/bin/bash',
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
  };
}

const hasDisplay = () => Boolean(process.env.DISPLAY) || process.platform !== 'linux';

async function openDisplay(started: AsyncDisposableStack): Promise<Record<string, string>> {
  const { DISPLAY = '', XAUTHORITY = '' } = process.env;
  if (hasDisplay()) return { DISPLAY, XAUTHORITY };
  const args = ['-displayfd', '1', '-screen', '0', '1400x900x24', '-nolisten', 'tcp'];
  const xvfb = started.adopt(spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'] }), stop);
  return { DISPLAY: `:${await lineReader(xvfb.stdout)()}` };
}

function lineReader(stream: Readable): () => Promise<string> {
  const lines = createInterface(stream)[Symbol.asyncIterator]();
  return async () => {
    const { done, value } = await lines.next();
    if (done) throw new Error('The process ended before it printed what was expected.');
    return value;
  };
}

async function stop(child: ChildProcess): Promise<void> {
  if (child.kill()) await once(child, 'exit');
}
