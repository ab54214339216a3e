import { setTimeout } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { which } from '../support/needs.ts';
import { governed } from './fixtures.ts';
import { figure, median, report, startServer } from './harness.ts';

const FLOOD = { perSecond: 1000, seconds: 20 };

/** The interface in Chromium, through `reins serve`. */
export async function window() {
  const server = await startServer(governed(5000));
  const browser = await chromium.launch({ executablePath: which('chromium') });
  const page = await browser.newPage();
  await page.goto(server.consoleUrl);
  const agent = await server.overStdio();
  await page.getByRole('navigation').waitFor();

  const delays = [];
  for (let n = 0; n < 21; n++) {
    // Resolves after the frame that shows the card's diff.
    await page.evaluate((text) => {
      globalThis.shown = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (!document.querySelector('article')?.textContent.includes(text)) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()));
        });
        observer.observe(document.body, { childList: true, subtree: true });
      });
    }, `line ${n} of the diff`);
    await setTimeout(300);
    const sent = performance.timeOrigin + performance.now();
    const call = agent.call('write_file', { path: `new-${n}`, content: `line ${n} of the diff\n` });
    delays.push((await page.evaluate(() => globalThis.shown)) - sent);
    await page.getByRole('button', { name: 'Deny' }).click();
    await call;
  }
  const slowest = Math.max(...delays.slice(1));
  report(
    'From request to a visible card with its diff',
    `median ${figure(median(delays.slice(1)))} ms, slowest ${figure(slowest)} ms`,
    slowest < 100,
  );

  await page.getByRole('navigation').getByText('Traces').click();
  await page.mouse.move(0, 0);
  await page.getByRole('row').nth(1).waitFor();
  const devtools = await page.context().newCDPSession(page);
  const heapMb = async () => (
    await devtools.send('HeapProfiler.collectGarbage'),
    (await devtools.send('Runtime.getHeapUsage')).usedSize / 1e6
  );
  let sent = 0;
  const flood = async (seconds) => {
    const [began, first] = [performance.now(), sent];
    while (performance.now() - began < seconds * 1000) {
      const due = Math.min(100, first + ((performance.now() - began) * FLOOD.perSecond) / 1000 - sent);
      await Promise.all([
        setTimeout(10),
        ...Array.from({ length: due }, () =>
          agent.succeed('ponytail_invoke', {
            uri: `ponytail://tool/file/read?path=file-${sent % 5000}.ts&limit=1&nonce=${sent++}`,
          }),
        ),
      ]);
    }
    return (sent - first) / seconds;
  };
  await flood(5);
  const before = await heapMb();
  await page.evaluate(() => {
    globalThis.long = [];
    new PerformanceObserver((list) =>
      globalThis.long.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: 'longtask' });
  });
  const rate = await flood(FLOOD.seconds);
  const long = await page.evaluate(() => globalThis.long);
  const after = await heapMb();
  const tasks =
    long.length === 0
      ? 'no task over 50 ms'
      : `${long.length} tasks over 50 ms, the longest ${figure(Math.max(...long))} ms`;
  report(
    `The Traces screen under ${figure(rate)} traces a second`,
    `${tasks}; heap ${figure(before)} MB, then ${figure(after)} MB`,
    long.length === 0 && after < before * 1.2 && rate > 950,
  );
  await Promise.all([agent.close(), browser.close()]);
  await server.stop();
}
