// Drives the photo editor as a user would, and makes files to give it.

import { readFile } from 'node:fs/promises';
import sharp from 'sharp';

export const settled = (page) => page.locator('#stage[aria-busy=false]').waitFor();
export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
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
  await page.locator('.caption').getByText(name).waitFor();
  await settled(page);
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

export async function exportAs(page, format) {
  await press(page, 'Export');
  await page.getByLabel('Format').selectOption(format);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save')]);
  const bytes = await readFile(await download.path());
  return { name: download.suggestedFilename(), bytes, ...(await decode(bytes)) };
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

export const pixelAt = ({ data, width }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];

/** In levels, over red, green and blue. */
export function meanDifference(first, second) {
  if (first.width !== second.width || first.height !== second.height) throw new Error('the sizes differ');
  const { abs } = Math;
  let total = 0;
  for (let i = 0; i < first.data.length; i++) total += abs(first.data[i] - second.data[i]);
  return total / (3 * first.width * first.height);
}
