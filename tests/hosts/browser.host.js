// app/ is built, as a user would build it, from the installed tarball. Its pages then run in Chromium.

import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { hostPackage } from '../../scripts/lib/host-tools.mjs';
import { ISOLATED } from '../browser/chromium.js';
import { Project, example, promisedBy } from './project.js';
import { VITES, buildWithVite, buildWithWebpack, launchChromium, printedBy, serving, visit } from './site.js';

const STRICT = { 'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'" };

let project;
let browser;

beforeAll(async () => {
  project = await Project.withTarball();
  await project.copy('app');
  await project.copy('shared');
  browser = await launchChromium('--enable-unsafe-webgpu');
});

afterAll(async () => {
  await browser?.close();
  await project?.remove();
});

async function expectJobsToRun(url, usedWorkers, places = ['inPage', 'inWorker']) {
  const expected = {
    program: { usedWorkers, corner: [11, 21, 31] },
    chain: { usedWorkers, corner: [245, 235, 225] },
    onDemand: { streamed: 512, isTuned: true, upright: [1, 2] },
  };
  await visit(browser, url, async (page, loading) => {
    await loading;
    for (const place of places) expect(await page.evaluate(`${place}()`)).toEqual(expected);
    if (usedWorkers) expect(await page.evaluate('onGpu()')).toEqual([255, 200, 0]);
  });
}

async function expectSiteToWork(folder, policy = STRICT) {
  await serving(project, folder, { ...ISOLATED, ...policy }, (url) => expectJobsToRun(url, true));
  await serving(project, folder, {}, (url) => expectJobsToRun(url, false, ['inPage']));
}

/** Gives the gzipped KB that the page of core/ downloads for a first run. */
async function weighCore(url) {
  const paths = await visit(browser, url, async (page, loading) => {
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

describe.each(VITES)('Vite %d', (version, vite) => {
  test('builds with no configuration, threads included', async () => {
    expect(await project.run(vite, '--version')).toMatch(`vite/${version}.`);
    expect(await buildWithVite(project, vite)).toBe('');
    await expectSiteToWork('dist');
  });

  test('keeps the core to 200 KB gzipped, and loads the rest at need', async () => {
    await project.exec(vite, 'build', 'core');
    expect(await serving(project, 'core/dist', ISOLATED, weighCore)).toBeLessThanOrEqual(200);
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

test('a webpack build with no configuration works, threads included', async () => {
  expect(await buildWithWebpack(project)).toEqual([]);
  await expectSiteToWork('dist');
});

test('a bare module script works, threads included', async () => {
  const html = example('index.html');
  await project.write('bare.html', html);
  expect(await printedBy(browser, project, 'bare.html')).toBe(promisedBy('index.html'));

  await project.write('bare.html', `${html}<script type="module" src="src/index.js"></script>`);
  // An import map does not reach into a worker of the page's own.
  await serving(project, '.', ISOLATED, (url) => expectJobsToRun(`${url}bare.html`, true, ['inPage']));
});
