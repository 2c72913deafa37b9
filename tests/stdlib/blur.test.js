import { compile } from 'ambrotype';
import { difference, noise, paint } from '../image/helpers.js';

const pipeline = await compile(`import "blur"
  input src: u8[w, h, 3]
  param sigma: f32 in -1..=500
  output out: f32[w, h, 3]
  output exact: f32[w, h, 3]
  let (quick, floats) = (gaussian(src, w, h, sigma), float_gaussian(src, w, h, sigma))
  out(x, y, c) = quick(x, y, c)
  exact(x, y, c) = floats(x, y, c)`);

test.each([0.3, 1, 2.5, 2.7, 3.2, 20, 500])('gaussian of bytes is that of floats at a sigma of %d', async (sigma) => {
  const stripes = paint(61, 40, 3, (x, y, c) => (((x + y) >> (2 * c)) % 2) * 255);
  for (const src of [noise(61, 40, 3), noise(1, 2, 3), stripes]) {
    const { out, exact } = await pipeline.run({ src, sigma });
    expect(difference(out, exact).worst).toBeLessThan(0.03);
  }
  const flat = paint(9, 7, 3, (_x, _y, c) => [1, 200, 255][c]);
  expect(difference((await pipeline.run({ src: flat, sigma })).out, flat).worst).toBe(0);
});

test.each([0, -1])('gaussian of bytes changes nothing at a sigma of %d', async (sigma) => {
  const src = noise(9, 7, 3);
  expect(difference((await pipeline.run({ src, sigma })).out, src).worst).toBe(0);
});
