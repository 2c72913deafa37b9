// The filters that stop or repeat, against independent results.

import { createRequire } from 'node:module';
import { compile } from 'ambrotype';
import { noise, paint, photo, viaOpenCv } from '../image/helpers.js';
import { FILTERS, checkAgreement, picturesFrom } from '../race/filters/index.mjs';

const { abs, hypot, min } = Math;
const run = async (name, args) => (await compile(FILTERS[name].source)).runSync(args).out;

test.each(Object.entries(FILTERS))('%s matches the usual algorithm', async (_, filter) => {
  const pipeline = await compile(filter.source);
  for (const rgb of [await photo(301, 133), noise(30, 70, 3)]) {
    const pictures = picturesFrom(rgb);
    checkAgreement(filter, pipeline.runSync(filter.args(pictures)).out.data, filter.plain(pictures));
  }
  for (const [width, height] of [
    [1, 1],
    [1, 70],
    [70, 1],
  ]) {
    const { out } = pipeline.runSync(filter.args(picturesFrom(noise(width, height, 3))));
    expect([out.width, out.height]).toEqual([width, height]);
  }
});

test("canny's edges are OpenCV's", async () => {
  const cv = await createRequire(import.meta.url)('@techstark/opencv-js');
  for (const src of [picturesFrom(await photo(300, 200)).grey, noise(67, 99, 1)]) {
    for (const [low, high] of [
      [30, 400],
      [400, 30],
    ]) {
      const wanted = viaOpenCv(cv, src, (from, to) => cv.Canny(from, to, low, high));
      expect(Buffer.compare((await run('canny', { src, low, high })).data, wanted.data)).toBe(0);
    }
  }
});

test('distances are exact, however far', async () => {
  const marks = [
    [3, 2],
    [590, 30],
    [260, 39],
  ];
  const src = paint(600, 40, 1, (x, y) => marks.some(([left, top]) => x === left && y === top));
  const wanted = paint(600, 40, 1, (x, y) => min(...marks.map(([left, top]) => hypot(x - left, y - top))), 'f32');
  checkAgreement({ within: 1e-4 }, (await run('distance', { src })).data, wanted.data);
});

test.each([1, 7, 257, 4099, 23000])('distances are exact in a width of %d, with few marks or none', async (width) => {
  for (const marks of [[], [0], [width - 1], [width >> 2, width >> 1]]) {
    const src = paint(width, 2, 1, (x, y) => y === 0 && marks.includes(x));
    const wanted = paint(width, 2, 1, (x, y) => min(32767, ...marks.map((left) => hypot(x - left, y))), 'f32');
    checkAgreement({ within: 0.004 }, (await run('distance', { src })).data, wanted.data);
  }
});

test.each([
  ['across', (x, y) => [x, y]],
  ['down', (x, y) => [y, x]],
])('a flood follows a path that winds %s, and crosses no corner', async (_, turned) => {
  const isPath = (along, lane) => lane < 69 && (lane % 2 === 0 || along === (lane % 4 === 1 ? 69 : 0));
  const isOpen = (x, y) => x < 70 && y < 70 && isPath(...turned(x, y));
  const [cornerX, cornerY] = turned(70, 69);
  const src = paint(72, 72, 3, (x, y) => (isOpen(x, y) || (x === cornerX && y === cornerY) ? 0 : 255));
  checkAgreement({}, (await run('flood', { src })).data, paint(72, 72, 1, isOpen).data);
});

test('inpainting carries a ramp across a hole, and leaves the rest', async () => {
  const isHole = (x, y) => abs(x - 40) < 9 && abs(y - 30) < 12;
  const src = paint(90, 60, 1, (x, y) => (isHole(x, y) ? 255 : x + y));
  const { data } = await run('inpaint', { src, mask: paint(90, 60, 1, isHole) });
  checkAgreement({ within: 3, mean: 0.1 }, data, paint(90, 60, 1, (x, y) => x + y).data);
});

test('a palette with room for every colour loses none', async () => {
  const src = paint(40, 30, 3, (x, y, c) => (((x >> 3) + 1) * (c + 2) * 37) & 255);
  for (const name of ['palette', 'palette_dither']) checkAgreement({}, (await run(name, { src })).data, src.data);
});

test('a guided filter names its greatest radius', async () => {
  const pipeline = await compile(FILTERS.guided.source.replace('in 0..=64', ''));
  expect(() => pipeline.runSync({ src: noise(9, 9, 1), radius: 65 })).toThrow('a radius of up to 64');
});
