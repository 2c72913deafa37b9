import { FUNCTIONS, differences, faults, seeded } from './functions.js';

/** Argument lists made of random bits: all sizes, both signs, subnormals and NaNs. */
function randomBits({ format, exact }) {
  const next = seeded(2);
  const bytes = Uint8Array.from({ length: 2 ** 16 }, () => 256 * next());
  const values = [...new format.array(bytes.buffer), Infinity, -Infinity, format.most, -format.most, 0];
  return values.map((value, index) => [value, values.at(index - 1)].slice(0, exact.length));
}

describe.each(FUNCTIONS)('$name of $type', (spec) => {
  test('keeps its bound', async () => {
    const samples = spec.samples();
    expect(faults(spec, samples, await spec.evaluate(samples))).toEqual([]);
  });

  test('gives the same bits in scalar and vector code', async () => {
    const samples = [...spec.samples(), ...randomBits(spec)];
    const scalar = await spec.evaluate(samples, { schedule: 'reference' });
    for (const schedule of ['auto', 'out.vectorize(i, 4)']) {
      expect(differences(samples, scalar, await spec.evaluate(samples, { schedule }))).toEqual([]);
    }
  });
});

// Bounds checks rely on these ranges.
test.each(FUNCTIONS.filter(({ range }) => range))('$name of $type never leaves its range', async (spec) => {
  const [low, high] = spec.range.map(spec.format.round);
  const results = await spec.evaluate([...spec.samples(), ...randomBits(spec)]);
  expect([...results.filter((result) => result < low || result > high)]).toEqual([]);
});
