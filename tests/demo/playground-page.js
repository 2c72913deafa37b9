// Drives the playground as a user would.

import sharp from 'sharp';
import { openSite } from './site.js';

export const settled = (page) => page.locator('#status:not([data-state=busy])').waitFor({ state: 'attached' });
export const editorNamed = (page, name) => page.getByRole('textbox', { name });

export async function press(page, name) {
  await page.getByRole('button', { name, exact: true }).click();
  await settled(page);
}

export async function showTab(page, name) {
  await page.getByRole('tab', { name }).click();
  await settled(page);
}

/** `name` is 'Algorithm' or 'Schedule'. */
export async function write(page, name, text) {
  await editorNamed(page, name).click();
  await page.keyboard.press('ControlOrMeta+a');
  await (text === '' ? page.keyboard.press('Delete') : page.keyboard.insertText(text));
}

export async function read(page, name) {
  return (await editorNamed(page, name).locator('.cm-line').allTextContents()).join('\n');
}

export async function openFile(page, name, buffer) {
  await page.locator('#photo-file').setInputFiles({ name, mimeType: '', buffer });
}

/** Opens a grey PNG whose levels come from `levelAt(x, y)`. */
export async function openGreyPhoto(page, name, { width, height }, levelAt) {
  const levels = Uint8Array.from({ length: width * height }, (_, at) => levelAt(at % width, Math.floor(at / width)));
  await settled(page);
  const png = sharp(levels, { raw: { width, height, channels: 1 } }).png();
  await openFile(page, name, await png.toBuffer());
  await page.locator('#photo').getByText(name).waitFor({ state: 'attached' });
  await settled(page);
}

/** Gives `{ width, height, red }`, where `red` holds that channel row by row. */
export async function picture(page, side = 'after') {
  await settled(page);
  return page.locator(`.viewer-${side}`).evaluate((canvas) => {
    const { data, width, height } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return { width, height, red: [...data.filter((_, index) => index % 4 === 0)] };
  });
}

/** The animation's grid for a stage as rows of letters: Computing, Loading, kept, gone, empty (.) or a task's digit. */
export function gridOf(page, stage, columns) {
  return page.locator(`[data-stage="${stage}"] canvas`).evaluate((canvas, count) => {
    const style = getComputedStyle(document.documentElement);
    const names = { computing: 'C', loading: 'L', kept: 'k', gone: 'g', empty: '.', 'task-2': '1', 'task-3': '2' };
    const letters = new Map(Object.keys(names).map((name) => [style.getPropertyValue(`--cell-${name}`), names[name]]));
    const side = canvas.width / count;
    const letterAt = (x, y) => {
      const { data } = canvas.getContext('2d').getImageData(x * side + 1, y * side + 1, 1, 1);
      return letters.get(`#${[...data.slice(0, 3)].map((level) => level.toString(16).padStart(2, '0')).join('')}`);
    };
    const rowAt = (y) => Array.from({ length: count }, (_, x) => letterAt(x, y) ?? '?').join('');
    return Array.from({ length: canvas.height / side }, (_, y) => rowAt(y));
  }, columns);
}

/** Replaces both texts, and waits for the outcome. */
export async function writeProgram(page, algorithm, schedule = '') {
  await write(page, 'Schedule', schedule);
  await write(page, 'Algorithm', algorithm);
  await settled(page);
}

export async function choose(page, label, option) {
  await page.getByRole('combobox', { name: label }).selectOption(option);
  await settled(page);
}

export const focused = (page) => page.evaluate(() => document.activeElement.textContent);

/** Gives `withPlayground(use, options)`, on a site that lasts for the file's tests. */
export function useSite(siteOptions = {}) {
  let site;
  beforeAll(async () => (site = await openSite({ isolated: true, ...siteOptions })), 120_000);
  afterAll(() => site?.close());
  return (use, options) =>
    site.withPage('index.html', (page) => settled(page).then(() => use(page)), { reducedMotion: 'reduce', ...options });
}

/** The same, but the block's tests share one page, which each finds with a new program and the cheapest tab. */
export function useOnePage(withPlayground) {
  let page, leave, visit;
  beforeAll(async () => {
    page = await new Promise((resolve, reject) => {
      visit = withPlayground((opened) => {
        resolve(opened);
        return new Promise((done) => (leave = done));
      });
      visit.catch(reject);
    });
  });
  afterAll(() => {
    leave?.();
    return visit;
  });
  return async (use) => {
    await page.getByRole('tab', { name: 'Loops' }).click();
    await press(page, 'New');
    await use(page);
  };
}
