import * as playground from '../../demo/playground-page.js';
import { openSite } from '../../demo/site.js';
import { findBrowser } from '../setup.mjs';
import { ms, orVoid } from '../table.mjs';

/** As in the playground's main.ts. */
const DEBOUNCE_MS = 200;
const EDITS = 20;

/** Notes the time from each edit to the frame that follows its picture. */
function watchEdits() {
  let editedAt;
  globalThis.delays = [];
  addEventListener('input', () => (editedAt = performance.now()), true);
  new MutationObserver(() => {
    requestAnimationFrame(() => globalThis.delays.push(performance.now() - editedAt));
  }).observe(document.querySelector('#picture-note'), { childList: true });
}

async function measurePage(page) {
  await playground.settled(page);
  await playground.editorNamed(page, 'Algorithm').click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.evaluate(watchEdits);
  // Each edit changes the code, so that neither the library nor the engine has met it before.
  for (let edit = 0; edit < EDITS; edit++) {
    await page.keyboard.insertText(' + 1');
    await playground.settled(page);
  }
  const delays = (await page.evaluate(() => globalThis.delays)).map((delay) => delay - DEBOUNCE_MS);
  if (delays.length !== EDITS) throw new Error(`${delays.length} of ${EDITS} edits gave a picture`);
  delays.sort((a, b) => a - b);
  return { median: delays[EDITS / 2], slowest: delays.at(-1) };
}

export async function measure() {
  await findBrowser('chromium');
  const rows = {};
  for (const isolated of [true, false]) {
    const site = await openSite({ isolated });
    rows[isolated ? 'isolated' : 'one thread'] = await orVoid(site.withPage('index.html', measurePage));
    await site.close();
  }
  const columns = { median: ['median', ms], slowest: ['slowest', ms] };
  return { title: 'The playground: ms from the debounce to the picture.', engine: 'Chromium', columns, rows };
}
