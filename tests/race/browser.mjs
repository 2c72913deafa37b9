// Runs a race in a cross-origin isolated page.

import puppeteer from 'puppeteer-core';
import { Failure } from '../../scripts/lib/shell.mjs';
import { FLAGS, ISOLATED, serve } from '../browser/chromium.js';
import { findBrowser } from './setup.mjs';

export const BROWSERS = {
  chromium: { browser: 'chrome', args: [...FLAGS, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])] },
  firefox: { browser: 'firefox' },
};

async function raceInPage({ tile, halideBytes, ...heat }) {
  const { raceKernel } = await import('/tests/race/kernel-race.mjs');
  const unpack = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return raceKernel({ ...heat, tile: { ...tile, data: unpack(tile.data) }, halideBytes: unpack(halideBytes) });
}

/** Calls `use` with the browser's version and a page of the checkout. */
export async function withRacePage(name, { needsGpu = false }, use) {
  if (!Object.hasOwn(BROWSERS, name)) throw new Failure(`--browser takes ${Object.keys(BROWSERS).join(' or ')}`);
  const launch = { ...BROWSERS[name], executablePath: await findBrowser(name) };
  if (needsGpu && name === 'chromium') {
    launch.args = [...launch.args.filter((flag) => flag !== '--disable-gpu'), '--enable-unsafe-webgpu'];
  }
  const browser = await puppeteer.launch(launch);
  const server = await serve(ISOLATED);
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return await use(await browser.version(), page);
  } finally {
    await browser.close();
    server.close();
  }
}

/** Calls `use` with the browser's version and its own `raceKernel`. */
export function withBrowser(name, use) {
  return withRacePage(name, {}, (version, page) =>
    use(version, ({ tile, halideBytes, ...heat }) => {
      const packed = {
        tile: { ...tile, data: tile.data.toString('base64') },
        halideBytes: halideBytes.toString('base64'),
      };
      return page.evaluate(raceInPage, { ...heat, ...packed });
    }),
  );
}
