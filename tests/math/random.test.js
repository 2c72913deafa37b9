import { compile } from 'ambrotype';

const SIDE = 256;
const COUNT = SIDE * SIDE;

async function field(expression, schedule = 'auto') {
  const pipeline = await compile(`output out: f32[${SIDE}, ${SIDE}]; out(x, y) = ${expression}`, { schedule });
  return (await pipeline.run({})).out.data;
}

/** The correlation of `a` with `b` moved by `lag`, in standard deviations of what chance gives. */
function correlation(a, b, lag = 0) {
  const sum = a.reduce((total, value, index) => total + (value - 0.5) * (b[(index + lag) % COUNT] - 0.5), 0);
  return Math.abs(12 * sum) / SIDE;
}

describe.each([
  'random(x, y)',
  'random(x, y, 1)',
  'random(-7, x, y)',
  'random(x + 256 * y)',
  'random(x << 24, y << 16)',
])('%s', (expression) => {
  test('is even over [0, 1)', async () => {
    const values = await field(expression);
    expect(values.every((value) => value >= 0 && value < 1)).toBe(true);
    const bins = new Array(256).fill(0);
    for (const value of values) bins[(value * 256) | 0]++;
    const chiSquared = bins.reduce((sum, count) => sum + (count - 256) ** 2 / 256, 0);
    expect(Math.abs(chiSquared - 255)).toBeLessThan(4 * Math.sqrt(2 * 255));
  });

  test('has no pattern among neighbours', async () => {
    const values = await field(expression);
    const lags = [1, 2, 3, 4, 8, 16, 128, SIDE - 1, SIDE, SIDE + 1, 2 * SIDE, 16 * SIDE];
    expect(Math.max(...lags.map((lag) => correlation(values, values, lag)))).toBeLessThan(4);
  });

  test('is the same in scalar and vector code', async () => {
    const [scalar, vector] = [await field(expression, 'reference'), await field(expression)];
    expect(scalar.findIndex((value, index) => value !== vector[index])).toBe(-1);
  });
});

test.each([
  ['random(x, y, 0)', 'random(x, y, 1)'],
  ['random(0, x, y)', 'random(1, x, y)'],
  ['random(x, y)', 'random(y, x)'],
  ['random(x, y)', 'random(x, y, 0)'],
  ['random(x, y)', 'random(-x, -y)'],
])('%s is unrelated to %s', async (first, second) => {
  expect(correlation(await field(first), await field(second))).toBeLessThan(4);
});

test('random stays the same hash, so that saved programs keep their look', async () => {
  const values = await field('random(x, y, 3)');
  expect([0, 1, SIDE, COUNT - 1].map((index) => values[index] * 2 ** 24)).toEqual([8765586, 5545416, 4946381, 2773031]);
});
