// Builds and serves a project's pages, and visits them in Chromium.

import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { hostPackage } from '../../scripts/lib/host-tools.mjs';
import { npmProgram, root, which } from '../../scripts/lib/shell.mjs';
import { FLAGS } from '../browser/chromium.js';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.wasm': 'application/wasm' };

export const VITES = [
  [7, hostPackage('.bin/vite')],
  [8, npmProgram('vite')],
];

export function launchChromium(...flags) {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? which('chromium'), args: [...FLAGS, ...flags] });
}

/** Calls `use` with the URL of one of the project's folders. */
export async function serving(project, folder, headers, use) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const file = project.at(path.join(folder, pathname === '/' ? 'index.html' : pathname));
    const body = await readFile(file).catch(() => undefined);
    const status = pathname === '/favicon.ico' ? 204 : body ? 200 : 404;
    response.writeHead(status, { ...headers, 'Content-Type': TYPES[path.extname(file)] ?? 'text/plain' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return use(`http://127.0.0.1:${server.address().port}/`).finally(() => server.close());
}

/** Opens the page and gives the result of `use`. An error or a warning in the page fails it. */
export async function visit(browser, url, use) {
  const page = await browser.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
  try {
    return await use(page, page.goto(url));
  } finally {
    await page.close();
    expect(problems).toEqual([]);
  }
}

/** Gives the first line that one of the project's pages logs. */
export function printedBy(browser, project, file) {
  const listen = async (page, loading) => {
    const [message] = await Promise.all([page.waitForEvent('console'), loading]);
    return message.text();
  };
  return serving(project, '.', {}, (url) => visit(browser, url + file, listen));
}

/** Builds index.html into dist/. Gives Vite's warnings. */
export async function buildWithVite(project, vite) {
  const { stderr } = await project.exec(vite, 'build');
  // On a busy host, a remark on timings follows them.
  return stderr.split('[PLUGIN_TIMINGS]')[0];
}

/** webpack's own command is another package, and does no more than this. */
async function runWebpack(location, settings) {
  const { default: webpack } = await import(location);
  webpack({ mode: 'production', ...JSON.parse(settings) }, (error, stats) => {
    if (error) throw error;
    const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
    console.log(JSON.stringify([...errors, ...warnings].map(({ message }) => message)));
  });
}

/** Builds src/index.js into a page in dist/. Gives webpack's errors and warnings, but for those on size. */
export async function buildWithWebpack(project, settings = {}) {
  await rm(project.at('dist'), { recursive: true, force: true });
  const args = [path.join(root, 'node_modules/webpack/lib/index.js'), JSON.stringify(settings)];
  const printed = await project.run('node', '--eval', `(${runWebpack})(...process.argv.slice(1))`, ...args);
  await project.write('dist/index.html', '<!doctype html><script src="main.js"></script>');
  // compiler.wasm is larger than webpack's hint for any one file.
  return JSON.parse(printed).filter((message) => !/^(asset size limit|webpack performance)/.test(message));
}
