// Drives the photo editor as a user would, and makes files to give it.

import { readFile } from 'node:fs/promises';
import sharp from 'sharp';
import { openSite } from './site.js';

/**
 * Opens the site for the tests of one file, and gives `withEditor(use, options)`, which makes the body of a test. The
 * service worker would fetch the whole editor for each, so it is left out.
 */
export function setUpSite({ isolated = false, flags } = {}) {
  let site;
  beforeAll(async () => {
    site = await openSite({ isolated, flags });
  }, 120_000);
  afterAll(() => site.close());
  return (use, options) => () => site.withPage('editor.html', use, { serviceWorkers: 'block', ...options });
}

export const settled = (page) => page.locator('#stage[aria-busy=false]').waitFor();
export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const saved = (page) => page.getByText('Saved in this browser').waitFor();
export const sliderNamed = (page, name) => page.getByRole('slider', { name, exact: true });

export async function showTab(page, name) {
  await page.getByRole('tab', { name }).click();
  await settled(page);
}

/** Takes values by slider, by tab. */
export async function setSliders(page, tabs) {
  for (const [tab, values] of Object.entries(tabs)) {
    await showTab(page, tab);
    for (const [name, value] of Object.entries(values)) await sliderNamed(page, name).fill(String(value));
  }
  await settled(page);
}

export const pick = (page, kind, name, buffer) =>
  page.locator(`#${kind}-file`).setInputFiles({ name, mimeType: '', buffer: Buffer.from(buffer) });

export async function openPhoto(page, name, buffer) {
  await settled(page);
  await pick(page, 'photo', name, buffer);
  await page.locator('.caption').getByText(name).waitFor({ state: 'attached' });
  await settled(page);
}

/** Takes files' bytes by name. */
export async function openPhotos(page, files) {
  const list = Object.entries(files).map(([name, buffer]) => ({ name, mimeType: '', buffer }));
  await settled(page);
  await page.locator('#photo-file').setInputFiles(list);
  await photosIn(page)
    .getByRole('option', { name: list.at(-1).name })
    .waitFor();
  await settled(page);
}

const photosIn = (page) => page.getByRole('listbox', { name: 'Photos' });
export const photoNames = (page) =>
  photosIn(page)
    .getByRole('option')
    .evaluateAll((options) => options.map(({ title }) => title));
export const thumbnail = (page, name) => photosIn(page).getByRole('option', { name });

/** Says yes to the question that the button asks. */
export async function pressAndConfirm(page, name) {
  page.once('dialog', (dialog) => dialog.accept());
  await press(page, name);
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/** Gives a function from fractions of the element to a place on the page. */
export async function placesIn(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return (across, down) => [x + across * width, y + down * height];
}

export async function openLut(page, name, text) {
  await pick(page, 'lut', name, text);
  await page.locator('#lut-name').getByText(name).waitFor({ state: 'attached' });
  await settled(page);
}

export async function decode(bytes) {
  const { data, info } = await sharp(bytes).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

/** `side` is 'after' or 'before'. */
export async function preview(page, side = 'after') {
  await settled(page);
  const url = await page.locator(`.viewer-${side}`).evaluate((canvas) => canvas.toDataURL());
  return decode(Buffer.from(url.split(',')[1], 'base64'));
}

/** Gives the file that pressing this button saves. */
export async function downloadBy(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download', { timeout: 90_000 }), press(page, name)]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

/** `prepare` may change the dialog's other settings. */
export async function exportAs(page, format, prepare) {
  await press(page, 'Export');
  await page.getByLabel('Format').selectOption(format);
  await prepare?.();
  const file = await downloadBy(page, 'Save');
  return { ...file, ...(await decode(file.bytes)) };
}

/** Gives a function that says how many modules the page's workers have compiled since. */
export async function countCompiles(page) {
  // The threads that the library starts may be parked, and compile nothing of their own.
  const [worker] = page.workers();
  await worker.evaluate(() => {
    globalThis.compiles = 0;
    WebAssembly.Module = new Proxy(WebAssembly.Module, {
      construct(Module, args) {
        globalThis.compiles++;
        return new Module(...args);
      },
    });
  });
  return () => worker.evaluate(() => globalThis.compiles);
}

/** The text of a .cube file for a function of red, green and blue. */
export function cubeOf(size, grade) {
  const rows = Array.from({ length: size ** 3 }, (_, row) =>
    grade(...[1, size, size * size].map((step) => (Math.floor(row / step) % size) / (size - 1))).join(' '),
  );
  return [`LUT_3D_SIZE ${size}`, ...rows].join('\n');
}

/** A PNG from a function of x and y that gives red, green, blue and perhaps alpha. */
export function pngOf(width, height, colourAt) {
  const data = Buffer.alloc(4 * width * height, 255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) data.set(colourAt(x, y), 4 * (y * width + x));
  }
  return sharp(data, { raw: { width, height, channels: 4 } })
    .png()
    .toBuffer();
}

export const flat = (level) => pngOf(40, 30, () => [level, level, level]);
/** The red in the middle of the preview of a `flat` photo. */
export const level = async (page) => pixelAt(await preview(page), 20, 15)[0];

export const pixelAt = ({ data, width }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];

/** In levels, of any channel. */
export const worstGap = (first, second) =>
  first.data.reduce((gap, value, at) => Math.max(gap, Math.abs(value - second.data[at])), 0);

/** The files of a ZIP that is not compressed, by name. */
export function unzip(bytes) {
  const files = {};
  // The last 22 bytes say where the directory starts.
  for (let at = bytes.readUInt32LE(bytes.length - 6); bytes.readUInt32LE(at) === 0x02014b50;) {
    const [size, header] = [20, 42].map((field) => bytes.readUInt32LE(at + field));
    const [name, extra, comment] = [28, 30, 32].map((field) => bytes.readUInt16LE(at + field));
    const start = header + 30 + bytes.readUInt16LE(header + 26) + bytes.readUInt16LE(header + 28);
    files[bytes.toString('utf8', at + 46, at + 46 + name)] = bytes.subarray(start, start + size);
    at += 46 + name + extra + comment;
  }
  return files;
}

/** Exports the whole shoot, and gives its files by name. */
export async function exportAll(page, format) {
  await press(page, 'Export');
  await page.getByRole('dialog').getByLabel('Photos').selectOption('all');
  await page.getByLabel('Format').selectOption(format);
  return unzip((await downloadBy(page, 'Save')).bytes);
}

/** In levels, over red, green and blue. */
export function meanDifference(first, second) {
  if (first.width !== second.width || first.height !== second.height) throw new Error('the sizes differ');
  const { abs } = Math;
  let total = 0;
  for (let i = 0; i < first.data.length; i++) total += abs(first.data[i] - second.data[i]);
  return total / (3 * first.width * first.height);
}
