import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { DEFAULT_REINS_URL } from '../../../shared/surface/protocol';

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** The page client, for a script tag on any site. It talks to the Reins that served it. */
export async function servePageClient(buildFolder: string, baseUrl: string): Promise<Response> {
  const headers = { 'content-type': 'text/javascript; charset=utf-8', 'cache-control': 'no-cache' };
  const script = await readFile(join(buildFolder, 'page', 'reins-page.js'), 'utf8');
  return new Response(script.replace(DEFAULT_REINS_URL, baseUrl), { headers });
}

/** One file of the built interface, for the desktop window and the browser alike. */
export async function serveAsset(buildFolder: string, url: string, page = 'index.html'): Promise<Response> {
  const { pathname } = new URL(url);
  const name = pathname === '/' ? page : /^\/(assets\/\w[\w.-]*)$/.exec(pathname)?.[1];
  const body = name && (await readFile(join(buildFolder, 'renderer', name)).catch(() => undefined));
  if (!name || !body) return new Response(null, { status: 404 });
  return new Response(body, {
    headers: { ...HEADERS, 'content-type': getMimeType(name) ?? 'application/octet-stream' },
  });
}
