import { FAR_SCATTERS, argumentsFor } from '../compiler/far-scatters.js';
import { noise } from '../compiler/helpers.js';
import { expectSameAsWasm } from './helpers.js';

test.each(Object.entries(FAR_SCATTERS))('%s fits the device', async (_, source) => {
  const runs = argumentsFor(source);
  for (const args of [runs[1], runs.at(-1)]) await expectSameAsWasm(source, args);
});

test.each([
  'f(x, clamp(shifted(x, 3), 0, 3)) += 1 for i in 0..3 while shifted(x, 2) != i; out(x, y) = f(x, y)',
  'f(src(i, 0) * p, y) += 1 for i in 0..w; out(x, y) = f(x + offset, y)',
  'f(x, y) += 1 for i in 0..3; out(x, y) = f(x + offset, y - offset)',
])('a reduction may bound a box: %s', async (body) => {
  const source = `input src: u8[w, h]; param p: i32; output out: i32[w, h]
    let offset = sum(p & 7 for i in 0..3, j in 0..3)
    shifted(x, y) = src(x, y) + i8(offset) - y
    f(x, y): i32 = x + y
    ${body}`;
  await expectSameAsWasm(source, { src: noise('u8', [9, 7]), p: 1 });
});
