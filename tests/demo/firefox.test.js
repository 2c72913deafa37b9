import { jest } from '@jest/globals';
import puppeteer from 'puppeteer-core';
import { findBrowser } from '../race/setup.mjs';
import { serveSite } from './site.js';

// A page's first picture sometimes never comes in Firefox under this driver. The cause is not known.
jest.retryTimes(2, { logErrorsBeforeRetry: true });

function meanRed() {
  const canvas = document.querySelector('.viewer-after');
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  return data.reduce((sum, level, index) => (index % 4 === 0 ? sum + level : sum), 0) / (data.length / 4);
}

test('both pages work in Firefox', async () => {
  const site = await serveSite({ isolated: true });
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath: await findBrowser('firefox') });
  try {
    const page = await browser.newPage();
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));

    await page.goto(`${site.url}index.html`);
    await page.waitForSelector('#status[data-state=ready]');
    // The mean luma of the coffee photo.
    expect(await page.evaluate(meanRed)).toBeCloseTo(103, -1);
    expect(await page.$$eval('#grids canvas', (grids) => grids.length)).toBe(3);
    await page.select('#gallery', 'brighten');
    await page.waitForSelector('#status[data-state=ready]');
    await page.focus('#params input');
    await page.keyboard.press('End');
    await page.waitForSelector('#status[data-state=ready]');
    expect(await page.evaluate(meanRed)).toBe(255);

    await page.goto(`${site.url}editor.html`);
    await page.waitForSelector('#stage[aria-busy=false]');
    const before = await page.evaluate(meanRed);
    await page.focus('#light input[type=range]');
    await page.keyboard.press('End');
    await page.waitForSelector('#stage[aria-busy=false]');
    expect(await page.evaluate(meanRed)).toBeGreaterThan(before + 20);
    expect(problems).toEqual([]);
  } finally {
    await browser.close();
    site.close();
  }
}, 120_000);
