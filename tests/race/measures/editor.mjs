import sharp from 'sharp';
import * as editor from '../../demo/editor-page.js';
import { openSite } from '../../demo/site.js';
import { loadTile } from '../files.mjs';
import { photo } from '../jobs.mjs';
import { findBrowser } from '../setup.mjs';
import { ms, orVoid } from '../table.mjs';

const [WIDTH, HEIGHT] = [4000, 3000];
/** It leaves room for a preview of just over 1 MP. */
const VIEWPORT = { width: 1600, height: 1000 };
const WARMING_MOVES = 20;
const MOVES = 100;

async function timeMoves(slider, count) {
  const stage = document.querySelector('#stage');
  const durations = [];
  for (let move = 0; move < count; move++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = ((move % 20) - 10) / 10;
    slider.dispatchEvent(new Event('input'));
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      observer.observe(stage, { attributeFilter: ['aria-busy'] });
    });
    durations.push(performance.now() - start);
  }
  return durations;
}

async function measurePage(page, jpeg) {
  await editor.openPhoto(page, 'large.jpg', jpeg);
  await editor.setSliders(page, {
    Light: { Contrast: 15, Highlights: -30, Shadows: 25, Whites: 10, Blacks: -10 },
    Colour: { Temperature: 10, Tint: -5, Vibrance: 30, Saturation: 10, Hue: 5 },
  });
  await editor.showTab(page, 'Curves');
  await editor.press(page, 'Add point');
  await page.keyboard.press('Shift+ArrowUp');
  const look = editor.cubeOf(33, (r, g, b) => [r ** 0.9, 0.9 * g + 0.1 * r * b, b ** 1.1]);
  await editor.openLut(page, 'look.cube', look);
  await editor.showTab(page, 'Light');

  const compiled = await editor.countCompiles(page);
  const durations = await editor.sliderNamed(page, 'Exposure').evaluate(timeMoves, WARMING_MOVES + MOVES);
  const sorted = durations.slice(WARMING_MOVES).sort((a, b) => a - b);
  const [compiles, { width, height }] = [await compiled(), await editor.preview(page)];
  if (compiles > 0) throw new Error(`the slider compiled ${compiles} modules`);
  if (width * height < 1e6) throw new Error(`the preview is only ${width} x ${height}`);
  return { megapixels: (width * height) / 1e6, median: sorted[MOVES / 2], slow: sorted[0.95 * MOVES], compiles };
}

export async function measure() {
  await findBrowser('chromium');
  const { data } = photo(await loadTile(), [WIDTH, HEIGHT], 3);
  const jpeg = await sharp(data, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } })
    .jpeg()
    .toBuffer();
  const rows = {};
  for (const isolated of [true, false]) {
    const site = await openSite({ isolated });
    const measuring = site.withPage('editor.html', (page) => measurePage(page, jpeg), { viewport: VIEWPORT });
    rows[isolated ? 'isolated' : 'one thread'] = await orVoid(measuring);
    await site.close();
  }
  const columns = {
    megapixels: ['preview MP', ms],
    median: ['median', ms],
    slow: ['95th percentile', ms],
    compiles: ['compiles', String],
  };
  return { title: 'The photo editor: ms for a slider to redraw a 12 MP photo.', engine: 'Chromium', columns, rows };
}
