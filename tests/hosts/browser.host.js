// app/ is built, as a user would build it, from the installed tarball. Its pages then run in Chromium.

import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { hostPackage } from '../../scripts/lib/host-tools.mjs';
import { npmProgram, root, which } from '../../scripts/lib/shell.mjs';
import { FLAGS, ISOLATED } from '../browser/chromium.js';
import { Project, example, promisedBy } from './project.js';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.wasm': 'application/wasm' };
const STRICT = { 'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'" };

let project;
let browser;

beforeAll(async () => {
  project = await Project.withTarball();
  await project.copy('app');
  const args = [...FLAGS, '--enable-unsafe-webgpu'];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? which('chromium'), args });
});

afterAll(async () => {
  await browser?.close();
  await project?.remove();
});

/** Calls `use` with the URL of one of the project's folders. */
async function serving(folder, headers, use) {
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
async function visit(url, use) {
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

async function expectJobsToRun(url, usedWorkers, places = ['inPage', 'inWorker']) {
  const expected = {
    program: { usedWorkers, corner: [11, 21, 31] },
    chain: { usedWorkers, corner: [245, 235, 225] },
    onDemand: { streamed: 512, isTuned: true, upright: [1, 2] },
  };
  await visit(url, async (page, loading) => {
    await loading;
    for (const place of places) expect(await page.evaluate(`${place}()`)).toEqual(expected);
    if (usedWorkers) expect(await page.evaluate('onGpu()')).toEqual([255, 200, 0]);
  });
}

async function expectSiteToWork(folder, policy = STRICT) {
  await serving(folder, { ...ISOLATED, ...policy }, (url) => expectJobsToRun(url, true));
  await serving(folder, {}, (url) => expectJobsToRun(url, false, ['inPage']));
}

/** Gives the gzipped KB that the page of core/ downloads for a first run. */
async function weighCore(url) {
  const paths = await visit(url, async (page, loading) => {
    const asked = new Set();
    page.context().on('request', (request) => asked.add(new URL(request.url()).pathname));
    await loading;
    expect(await page.evaluate('invert()')).toEqual([255, 200, 0]);
    const forFirstRun = [...asked];
    expect(await page.evaluate('canvasThenChain()')).toEqual([0, 0, 0, 255, 255, 255, 255, 255]);
    return forFirstRun;
  });
  const files = paths.filter((name) => name.startsWith('/assets/'));
  expect(files).toContainEqual(expect.stringMatching(/compiler.*\.wasm$/));
  const contents = await Promise.all(files.map((name) => readFile(project.at(`core/dist${name}`))));
  return contents.reduce((sum, bytes) => sum + gzipSync(bytes, { level: 9 }).length, 0) / 1000;
}

describe.each([
  [7, hostPackage('.bin/vite')],
  [8, npmProgram('vite')],
])('Vite %d', (version, vite) => {
  test('builds with no configuration, threads included', async () => {
    expect(await project.run(vite, '--version')).toMatch(`vite/${version}.`);
    const { stderr } = await project.exec(vite, 'build');
    // On a busy host, a remark on timings follows any warnings.
    expect(stderr.split('[PLUGIN_TIMINGS]')[0]).toBe('');
    await expectSiteToWork('dist');
  });

  test('keeps the core to 200 KB gzipped, and loads the rest at need', async () => {
    await project.exec(vite, 'build', 'core');
    expect(await serving('core/dist', ISOLATED, weighCore)).toBeLessThanOrEqual(200);
  });

  test('serves for development, with threads once it sends the headers', async () => {
    await project.write('with-headers.config.js', example('vite.config.js'));
    const flags = ['--config', 'with-headers.config.js', '--force', '--host', '127.0.0.1', '--port', '0'];
    await project.serve([vite, ...flags], (url) => expectJobsToRun(url, true));
  });
});

test('an esbuild bundle for browsers works, threads included', async () => {
  const flags = ['--bundle', '--format=esm', '--splitting', '--outdir=esbuilt/src', '--log-level=warning'];
  const { stderr } = await project.exec(hostPackage('.bin/esbuild'), 'src/index.js', 'src/inner.js', ...flags);
  expect(stderr).toBe('');
  await project.write('esbuilt/index.html', await readFile(project.at('index.html')));
  await expectSiteToWork('esbuilt', {});
});

/** webpack's own command is another package, and does no more than this. */
async function buildWithWebpack(location) {
  const { default: webpack } = await import(location);
  webpack({ mode: 'production' }, (error, stats) => {
    if (error) throw error;
    const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
    console.log(JSON.stringify([...errors, ...warnings].map(({ message }) => message)));
  });
}

test('a webpack build with no configuration works, threads included', async () => {
  await rm(project.at('dist'), { recursive: true, force: true });
  const location = path.join(root, 'node_modules/webpack/lib/index.js');
  const messages = JSON.parse(await project.run('node', '--eval', `(${buildWithWebpack})(process.argv[1])`, location));
  // compiler.wasm is larger than webpack's hint for any one file.
  expect(messages.filter((message) => !/^(asset size limit|webpack performance)/.test(message))).toEqual([]);
  await project.write('dist/index.html', '<!doctype html><script src="main.js"></script>');
  await expectSiteToWork('dist');
});

test('a bare module script works, threads included', async () => {
  const html = example('index.html');
  await project.write('bare.html', html);
  const printed = await serving('.', {}, (url) =>
    visit(`${url}bare.html`, async (page, loading) => {
      const [message] = await Promise.all([page.waitForEvent('console'), loading]);
      return message.text();
    }),
  );
  expect(printed).toBe(promisedBy('index.html'));

  await project.write('bare.html', `${html}<script type="module" src="src/index.js"></script>`);
  // An import map does not reach into a worker of the page's own.
  await serving('.', ISOLATED, (url) => expectJobsToRun(`${url}bare.html`, true, ['inPage']));
});
