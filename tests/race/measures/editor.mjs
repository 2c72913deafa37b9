import sharp from 'sharp';
import * as editor from '../../demo/editor-page.js';
import { openSite } from '../../demo/site.js';
import { loadTile } from '../files.mjs';
import { photo } from '../jobs.mjs';
import { findBrowser } from '../setup.mjs';
import { ms, orVoid } from '../table.mjs';

const [WIDTH, HEIGHT] = [4000, 3000];
/** It leaves room for a preview of just over 1 MP. */
const VIEWPORT = { width: 1600, height: 1110 };
const WARMING_MOVES = 20;
const MOVES = 60;

/** Runs in the page. `target` is a slider, or the surface of a brush. Gives the ms that each move took to show. */
async function timeMoves(target, { action, count }) {
  const stage = document.querySelector('#stage');
  const { left, top, width, height } = target.getBoundingClientRect();
  const point = (type, move) => {
    const clientX = left + width * (0.5 + 0.3 * Math.sin(move / 9));
    const clientY = top + height * (0.4 + 0.3 * Math.cos(move / 9) + move / 500);
    target.dispatchEvent(new PointerEvent(type, { clientX, clientY, isPrimary: true, bubbles: true }));
  };
  const actions = {
    slide(move) {
      target.value = ((move % 20) - 10.5) / 10;
      target.dispatchEvent(new Event('input'));
    },
    paint: (move) => point(move === 0 ? 'pointerdown' : 'pointermove', move),
    heal(move) {
      point('pointerdown', move);
      point('pointermove', move + 1);
      point('pointerup', move + 1);
    },
  };
  const durations = [];
  for (let move = 0; move < count; move++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    actions[action](move);
    if (stage.ariaBusy !== 'true') throw new Error(`move ${move} changed nothing`);
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      observer.observe(stage, { attributeFilter: ['aria-busy'] });
    });
    durations.push(performance.now() - start);
  }
  point('pointerup', count);
  return durations;
}

async function addLocalEdits(page) {
  await editor.showTab(page, 'Local');
  for (const kind of ['linear', 'radial', 'brush']) {
    await editor.press(page, `Add ${kind}`);
    const sliders = {
      Exposure: 0.5,
      Contrast: 10,
      Highlights: -20,
      Shadows: 20,
      Temperature: 15,
      Tint: 5,
      Saturation: 9,
    };
    await editor.setSliders(page, { Local: sliders });
  }
}

async function measureMoves(page, compiled, target, action) {
  await target.evaluate(timeMoves, { action, count: WARMING_MOVES });
  const compiledBefore = await compiled();
  const sorted = (await target.evaluate(timeMoves, { action, count: MOVES })).sort((a, b) => a - b);
  const [compiles, { width, height }] = [(await compiled()) - compiledBefore, await editor.preview(page)];
  if (compiles > 0) throw new Error(`the moves compiled ${compiles} modules`);
  if (width * height < 1e6) throw new Error(`the preview is only ${width} x ${height}`);
  return { megapixels: (width * height) / 1e6, median: sorted[MOVES / 2], slow: sorted[0.95 * MOVES], compiles };
}

/** Gives rows by name. */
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
  await addLocalEdits(page);

  const compiled = await editor.countCompiles(page);
  const [exposure, surface] = [editor.sliderNamed(page, 'Exposure'), page.locator('.brush-surface:visible')];
  const rows = {};
  for (const [name, tab, target, action] of [
    ['slider', 'Light', exposure, 'slide'],
    ['brush', 'Local', surface, 'paint'],
    ['local slider', 'Local', exposure, 'slide'],
    ['healing', 'Heal', surface, 'heal'],
  ]) {
    await editor.showTab(page, tab);
    rows[name] = await orVoid(measureMoves(page, compiled, target, action));
  }
  return rows;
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
    const options = { viewport: VIEWPORT, serviceWorkers: 'block' };
    const measured = await site.withPage('editor.html', (page) => measurePage(page, jpeg), options).finally(site.close);
    for (const [name, row] of Object.entries(measured)) rows[`${name}, ${isolated ? 'isolated' : 'one thread'}`] = row;
  }
  const columns = {
    megapixels: ['preview MP', ms],
    median: ['median', ms],
    slow: ['95th percentile', ms],
    compiles: ['compiles', String],
  };
  return {
    title: 'The photo editor: ms to redraw a 12 MP photo that has three local edits.',
    engine: 'Chromium',
    columns,
    rows,
  };
}
