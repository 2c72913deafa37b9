import { compile } from 'ambrotype';
import { convert, difference, noise, paint } from '../image/helpers.js';

const src = convert(noise(9, 7, 3), 'f32');

/** `k` is a param if `isParam`, and else a const. */
async function resultOf(call, k, { isParam = true, pixels = src } = {}) {
  const pipeline = await compile(`import "blur"; import "denoise"; import "pixels"; import "rank"; import "tone"
    input src: f32[w, h, 3]
    ${isParam ? 'param k: f32 in -1..=8' : `const k = ${k}`}
    output out: f32[w, h, 3]
    let result = ${call}
    out(x, y, c) = result(x, y, c)`);
  return (await pipeline.run(isParam ? { src: pixels, k } : { src: pixels })).out;
}

test.each([
  'gaussian(src, w, h, k)',
  'wide_gaussian(src, w, h, k)',
  'bilateral(src, opaque(), w, h, k, 0.1)',
  'bilateral(src, opaque(), w, h, 1, k)',
  'wide_bilateral(src, opaque(), w, h, k, 0.1)',
  'non_local_means(src, opaque(), w, h, k)',
  'erode(src, w, h, i32(k))',
  'dilate(src, w, h, i32(k))',
  'median_of_floats(src, w, h, i32(k))',
])('%s changes nothing when k is 0', async (call) => {
  for (const isParam of [true, false]) {
    expect(difference(await resultOf(call, 0, { isParam }), src).worst).toBeLessThan(1e-6);
  }
});

test.each([1e-30, -1])('a sigma of %d changes nothing', async (sigma) => {
  expect(difference(await resultOf('gaussian(src, w, h, k)', sigma), src).worst).toBeLessThan(1e-6);
});

test.each([0.4, 2.9])('wide_gaussian is gaussian at a sigma of %d', async (sigma) => {
  const wanted = await resultOf('gaussian(src, w, h, k)', sigma);
  expect(difference(await resultOf('wide_gaussian(src, w, h, k)', sigma), wanted).worst).toBeLessThan(1e-6);
});

test.each([
  ['gamma(src, k)', [0, 0, 1]],
  ['levels(src, 0.5, 0.5 + k, 1, 0, 1)', [0, 1, 1]],
])('%s gives its limit when k is 0', async (call, wanted) => {
  const pixels = paint(1, 1, 3, (x, y, c) => [0.25, 0.75, 1][c], 'f32');
  for (const isParam of [true, false]) expect([...(await resultOf(call, 0, { isParam, pixels })).data]).toEqual(wanted);
});
