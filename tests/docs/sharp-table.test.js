// The manual's table for people coming from sharp is held to the installed sharp, and to the chain.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Chain, image } from 'ambrotype/image';
import sharp from 'sharp';
import { expectNear, photo, viaSharp } from '../image/helpers.js';
import { ROOT } from '../wrapper/helpers.js';

/** As read in Next.js 16.5, ipx 4.1, Astro 6.0, eleventy-img 6.0, Payload 3.90 and gatsby-plugin-sharp 5.16. */
const CALLED = {
  'Next.js': `timeout rotate resize avif webp png jpeg toBuffer sharp.block sharp.unblock sharp.cache sharp.concurrency`,
  ipx: `metadata resize trim extend extract rotate autoOrient flip flop sharpen median blur dilate erode clahe flatten
    unflatten gamma negate normalize threshold linear modulate ensureAlpha composite tint grayscale toFormat toBuffer`,
  Astro: 'metadata rotate resize flatten webp toFormat toBuffer',
  Eleventy: 'metadata clone keepIccProfile rotate resize toFormat toFile toBuffer',
  Payload: 'metadata clone rotate resize extract trim withMetadata toFormat toBuffer',
  Gatsby: `metadata stats clone rotate trim resize grayscale flatten joinChannel composite withMetadata png jpeg webp tiff
    avif raw toFormat toBuffer sharp.simd sharp.concurrency`,
};

const publicMethodsOf = (object) =>
  Object.keys(object).filter((name) => !name.startsWith('_') && typeof object[name] === 'function');
const METHODS = [...publicMethodsOf(sharp.prototype), ...publicMethodsOf(sharp).map((name) => `sharp.${name}`)];

function rowsOfTable() {
  const page = readFileSync(path.join(ROOT, 'docs/image.md'), 'utf8');
  const [, table] = /^\| sharp's method \| here \|\n.*\n((?:\|.*\n)+)/m.exec(page);
  return table
    .trim()
    .split('\n')
    .flatMap((line) => {
      const [, theirs, ours] = line.split('|').map((cell) => cell.trim());
      return [...theirs.matchAll(/`([\w.]+)`/g)].map(([, name]) => [name, ours]);
    });
}

const ROWS = rowsOfTable();
const TABLE = new Map(ROWS);

test("the table has each of sharp's public methods once, and no others", () => {
  expect(METHODS.length).toBeGreaterThan(70);
  expect(ROWS.map(([name]) => name).sort()).toEqual(METHODS.toSorted());
});

test.each(ROWS)('what it says of %s is there', (name, ours) => {
  expect(ours).not.toBe('');
  expect(ours.startsWith('The same')).toBe(name in Chain.prototype);
  const called = [...ours.matchAll(/`\.?(\w+)\(/g)].map(([, method]) => method);
  expect(called.filter((method) => method !== 'image' && !(method in Chain.prototype))).toEqual([]);
});

test.each(Object.entries(CALLED))('all that %s calls has an equivalent', (_, names) => {
  expect(names.split(/\s+/).filter((name) => !TABLE.has(name) || TABLE.get(name).startsWith('None'))).toEqual([]);
});

test("the table's way to sharp's gamma gives its result", async () => {
  // sharp darkens in bytes, which loses the shadows.
  const source = await image(await photo())
    .linear(0.5, 120)
    .toPixels();
  const wanted = viaSharp(source, (instance) => instance.gamma(1.5, 2).resize(60));
  const chain = image(source)
    .gamma(1 / 1.5)
    .resize({ width: 60, linear: false });
  await expectNear(chain.gamma(2), wanted, 3, { mean: 1.2 });
});
