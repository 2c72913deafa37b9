// Builds the demo site, serves it on loopback from a sub-path, and opens its pages in Chromium.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import { filesUnder, isStale } from '../../scripts/lib/files.mjs';
import { withLock } from '../../scripts/lib/lock.mjs';
import { npmProgram, root, run, which } from '../../scripts/lib/shell.mjs';
import { FLAGS, ISOLATED } from '../browser/chromium.js';

const SITE = path.join(root, 'web-demo/dist');
const SUB_PATH = '/some/where/';
const TYPES = {
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** Builds the site if it is stale. Gives its files by path, so that a later build cannot disturb a test. */
async function buildSite() {
  const files = new Map();
  await withLock(path.join(root, 'build/demo'), async () => {
    const sources = ['web-demo', 'dist', 'docs', 'examples']
      .flatMap((folder) => filesUnder(path.join(root, folder)))
      .filter((file) => !file.startsWith(SITE));
    if (isStale(path.join(SITE, 'index.html'), sources)) {
      await run([npmProgram('vite'), 'build', 'web-demo'], { quiet: true, env: { NODE_ENV: 'production' } });
    }
    for (const file of filesUnder(SITE)) files.set(SUB_PATH + path.relative(SITE, file), await readFile(file));
  });
  return files;
}

/**
 * Gives `{ url, report, close }`. The URL ends in a slash. `report` resolves with the first JSON that a page posts to
 * it. `head` is HTML to put at the start of each page, and `pages` holds more of them, by name.
 */
export async function serveSite({ isolated, head = '', pages = {} }) {
  const files = await buildSite();
  for (const [name, html] of Object.entries(pages)) files.set(SUB_PATH + name, html);
  let onReport;
  const report = new Promise((resolve) => (onReport = resolve));
  const server = createServer((request, response) => {
    if (request.method === 'POST' && request.url === SUB_PATH) {
      onReport(json(request).finally(() => response.end()));
      return;
    }
    const { pathname } = new URL(request.url, 'http://localhost');
    const type = TYPES[path.extname(pathname)] ?? 'application/octet-stream';
    const body = files.get(pathname);
    response.writeHead(body ? 200 : 404, { ...(isolated ? ISOLATED : {}), 'Content-Type': type });
    response.end(body && type === 'text/html' ? String(body).replace('<head>', () => `<head>${head}`) : body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}${SUB_PATH}`, report, close: () => server.close() };
}

export const launchChromium = (flags = []) =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? which('chromium'), args: [...FLAGS, ...flags] });

/**
 * Gives `{ url, withPage, close }`, with one browser for all its pages, which is also given `flags`.
 *
 * `withPage(address, use, options)` opens a page such as 'editor.html' in a fresh profile made with Playwright's
 * context `options`, and gives the result of `use(page)`. A console error, an uncaught error or a request that
 * leaves the site fails it.
 */
export async function openSite({ isolated, flags }) {
  const site = await serveSite({ isolated });
  const browser = await launchChromium(flags);

  async function withPage(address, use, options = {}) {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
    const problems = [];
    context.setDefaultTimeout(20_000);
    context.on('weberror', (error) => problems.push(error.error().stack));
    context.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    context.on('request', (request) => {
      const url = request.url();
      if (url.startsWith('http') && !url.startsWith(site.url)) problems.push(`a request for ${url}`);
    });
    try {
      const page = await context.newPage();
      await page.goto(site.url + address);
      const result = await use(page);
      if (problems.length > 0) throw new Error('the page had problems');
      return result;
    } catch (cause) {
      throw problems.length > 0 ? new Error(problems.join('\n'), { cause }) : cause;
    } finally {
      await context.close();
    }
  }

  async function close() {
    await browser.close();
    site.close();
  }

  return { url: site.url, withPage, close };
}
