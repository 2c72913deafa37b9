import { chromium } from 'playwright-core';
import { which } from '../../scripts/lib/shell.mjs';
import { FLAGS } from '../browser/chromium.js';
import * as editor from './editor-page.js';
import * as playground from './playground-page.js';
import { serveSite } from './site.js';

const SLOW_MS = 180_000;

let site, browser;
beforeAll(async () => {
  site = await serveSite({ isolated: true });
  const args = [...FLAGS, '--enable-unsafe-webgpu'];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? which('chromium'), args });
}, SLOW_MS);
afterAll(async () => {
  await browser?.close();
  site?.close();
});

/** The bundler names chunks as it likes, so the script is known by its text. */
async function countGpuFiles(urls) {
  const scripts = [...new Set(urls)].filter((url) => url.endsWith('.js'));
  const texts = await Promise.all(scripts.map(async (url) => (await fetch(url)).text()));
  return {
    scripts: texts.filter((text) => text.includes('dispatchWorkgroups')).length,
    compilers: new Set(urls.filter((url) => url.includes('wgsl-compiler'))).size,
  };
}

/** Calls `use` with the page, and a function that counts the WebGPU target's files that it has fetched so far. */
async function withPage(address, use) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, serviceWorkers: 'block' });
  const [errors, urls] = [[], []];
  context.setDefaultTimeout(60_000);
  context.on('weberror', (error) => errors.push(error.error()));
  context.on('request', (request) => request.url().startsWith('http') && urls.push(request.url()));
  const page = await context.newPage();
  await page.goto(site.url + address);
  await use(page, () => countGpuFiles(urls));
  expect(urls.filter((url) => !url.startsWith(site.url))).toEqual([]);
  expect(errors).toEqual([]);
  await context.close();
}

const choice = (page, name) => page.getByRole('group', { name: 'Run on' }).getByRole('button', { name });

/** The worker's device is destroyed in the middle of its next run. */
function loseDevice(page) {
  return page.workers()[0].evaluate(() => {
    const { prototype } = globalThis.GPUDevice;
    const { createCommandEncoder } = prototype;
    prototype.createCommandEncoder = function (...args) {
      prototype.createCommandEncoder = createCommandEncoder;
      this.destroy();
      return this.createCommandEncoder(...args);
    };
  });
}

async function expectFallBack(page, reason) {
  await page.getByRole('alert').getByText(reason).waitFor();
  expect(await choice(page, 'CPU').getAttribute('aria-pressed')).toBe('true');
}

const programOf = (value) => `input src: u8[w, h]\noutput out: u8[w, h]\nout(x, y) = ${value}`;

test(
  'the playground runs on the GPU, and falls back for a program in 64 bits',
  () =>
    withPage('index.html', async (page, fetched) => {
      const levelAt = (x, y) => 9 * x + y;
      const levels = Array.from({ length: 21 * 10 }, (_, at) => levelAt(at % 21, Math.floor(at / 21)));
      await playground.openGreyPhoto(page, 'ramp.png', { width: 21, height: 10 }, levelAt);
      await playground.write(page, 'Schedule', 'out.vectorize(x, 8)');
      await playground.press(page, 'Pin');
      expect(await fetched()).toEqual({ scripts: 0, compilers: 0 });

      await choice(page, 'GPU').press('Enter');
      await playground.write(page, 'Algorithm', programOf('255 - src(x, y)'));
      expect((await playground.picture(page)).red).toEqual(levels.map((level) => 255 - level));
      expect(await fetched()).toEqual({ scripts: 1, compilers: 1 });
      expect(await page.locator('#run-time').textContent()).toMatch(/\d ms$/);
      expect(await page.locator('#pin-verdict').textContent()).toContain('The GPU gives the same pixels');
      expect(await page.getByRole('button', { name: 'Tune' }).isDisabled()).toBe(true);
      await playground.showTab(page, 'WGSL');
      expect(await playground.read(page, 'WGSL')).toMatch(/var<storage/);
      await playground.showTab(page, 'Dispatches');
      expect(await playground.read(page, 'Dispatches')).toMatch(/^dispatch out /);

      const wide = programOf('(i64(src(x, y)) << 40) >> 41');
      await playground.write(page, 'Algorithm', wide);
      await expectFallBack(page, /64/);
      expect((await playground.picture(page)).red).toEqual(levels.map((level) => level >> 1));
      expect(await playground.read(page, 'Algorithm')).toBe(wide);
      expect(await playground.read(page, 'Loop nest')).toContain('vectorize(x, 8)');
    }),
  SLOW_MS,
);

test(
  'the editor previews and exports on the GPU, and keeps the edit when the device is lost',
  () =>
    withPage('editor.html', async (page, fetched) => {
      const worstGap = (got, wanted) => Math.max(...wanted.data.map((level, at) => Math.abs(level - got.data[at])));
      await editor.openPhoto(page, 'ramp.png', await editor.pngOf(40, 30, (x, y) => [5 * x, 7 * y, 90]));
      await editor.setSliders(page, { Light: { Exposure: 1 } });
      const onCpu = await editor.preview(page);
      expect(worstGap(onCpu, await editor.preview(page, 'before'))).toBeGreaterThan(30);
      await editor.setSliders(page, { Light: { Exposure: 0 } });
      expect(await fetched()).toEqual({ scripts: 0, compilers: 0 });

      await choice(page, 'GPU').click();
      await editor.setSliders(page, { Light: { Exposure: 1 } });
      expect(worstGap(await editor.preview(page), onCpu)).toBeLessThanOrEqual(1);
      expect(await fetched()).toEqual({ scripts: 1, compilers: 1 });
      const exportsOnGpu = page.context().waitForEvent('request', (request) => request.url().includes('wgsl-compiler'));
      expect(worstGap(await editor.exportAs(page, 'png'), onCpu)).toBeLessThanOrEqual(1);
      await exportsOnGpu;
      expect(await choice(page, 'GPU').getAttribute('aria-pressed')).toBe('true');

      await editor.setSliders(page, { Light: { Exposure: 0 } });
      await loseDevice(page);
      await editor.setSliders(page, { Light: { Exposure: 1 } });
      await expectFallBack(page, /lost/);
      expect(worstGap(await editor.preview(page), onCpu)).toBeLessThanOrEqual(1);
    }),
  SLOW_MS,
);
