import { compile } from 'ambrotype';
import { noise, paint, reader } from '../image/helpers.js';
import { seededRandom } from '../wrapper/helpers.js';

const { abs, floor, max, min, round } = Math;
const random = seededRandom(5);
const POINTS = Array.from({ length: 200 }, () => [
  random(1999) / 100 - 3,
  random(1499) / 100 - 3,
  random(701) / 100 - 1.003,
]);

async function expectSamples({ input = 'src: u8[w, h, 2]', setup, sample }, src, exact) {
  const pipeline = await compile(`import "sample"
    input ${input}
    input points: f32[3, n]
    output out: f32[n]
    ${setup}
    out(i) = { let (u, v, z) = (points(0, i), points(1, i), points(2, i)); ${sample} }`);
  const points = { data: Float32Array.from(POINTS.flat()), width: 3, height: POINTS.length };
  const { out } = await pipeline.run({ src, points });
  expect([...out.data]).toEqual(POINTS.map((point) => expect.closeTo(exact(...point), 2)));
}

const tent = (t) => max(1 - t, 0);
const catmullRom = (t) =>
  t < 1 ? 1.5 * t ** 3 - 2.5 * t ** 2 + 1 : t < 2 ? -0.5 * t ** 3 + 2.5 * t ** 2 - 4 * t + 2 : 0;
const along = (kernel, u, at) =>
  [-2, -1, 0, 1, 2].reduce((sum, k) => sum + kernel(abs(floor(u) + k + 0.5 - u)) * at(floor(u) + k), 0);
const filtered = (kernel, at, u, v) => along(kernel, v, (y) => along(kernel, u, (x) => at(x, y, 1)));
const within = (index, count) => min(max(index, 0), count - 1);

const source = noise(13, 8, 2);
const setup = 'let edge = repeat_edge(src)';

test.each([
  ['nearest', (at, u, v) => at(floor(u), floor(v), 1)],
  ['bilinear', (at, u, v) => filtered(tent, at, u, v)],
  ['bicubic', (at, u, v) => filtered(catmullRom, at, u, v)],
])('sample_%s follows the boundary condition', async (name, exact) => {
  const [at, sample] = [reader(source), `sample_${name}(edge, u, v, 1)`];
  await expectSamples({ setup, sample }, source, (u, v) => exact(at, u, v));
  const tiled = (x, y, c) => at((x + 13) % 13, (y + 8) % 8, c);
  await expectSamples({ setup: 'let edge = repeat_image(src)', sample }, source, (u, v) => exact(tiled, u, v));
});

describe('past 2^23', () => {
  const sampleOf = async (setup, sample) => {
    const pipeline = await compile(`import "sample"
      param far: i32 = 12000001
      output out: f32[]
      stripes(x, y, c) = 100 * (x % 4)
      ${setup}
      out() = ${sample}`);
    return (await pipeline.run({})).out.data[0];
  };

  test.each([
    ['sample_bilinear(stripes, f32(far), 0.5, 0)', 50],
    ['sample_bilinear(stripes, f64(far) + 0.75, 0.5, 0)', 125],
    ['sample_nearest(stripes, f64(far) + 0.75, 0.5, 0)', 100],
  ])('%s is %d', async (sample, wanted) => {
    expect(await sampleOf('', sample)).toBe(wanted);
  });

  test('a mipmap averages the right pairs', async () => {
    const sample = 'sample_mipmap(atlas, 12000008, 1, 2, f64(far) + 2, 0.5, 0, 1)';
    expect(await sampleOf('let atlas = mipmaps(stripes, 12000008, 1, 2)', sample)).toBeCloseTo(250, 2);
  });
});

test.each([1, 5])('a stack of %d is read by whole layers, or as a volume', async (count) => {
  const stack = Array.from({ length: count }, (_, layer) => noise(13, 8, 2, layer + 1));
  const inLayer = (layer, u, v) => filtered(tent, reader(stack[within(layer, count)]), u, v);
  const program = (sample) => ({ input: 'src: u8[w, h, 2, layers]', setup, sample });
  await expectSamples(program('sample_layer(edge, layers, u, v, 1, z)'), stack, (u, v, z) => inLayer(round(z), u, v));
  await expectSamples(program('sample_trilinear(edge, u, v, 1, z)'), stack, (u, v, z) =>
    along(tent, z, (layer) => inLayer(layer, u, v)),
  );
});

test.each([
  [16, 8],
  [13, 7],
  [1, 1],
])('mipmaps of %d x %d blend the two levels round a fraction', async (width, height) => {
  const levels = [noise(width, height, 2)];
  const scaled = (level, u, v, from) =>
    filtered(tent, reader(level), (u * level.width) / from.width, (v * level.height) / from.height);
  while (levels.length < 5) {
    const finer = levels.at(-1);
    const size = { width: max(finer.width >> 1, 1), height: max(finer.height >> 1, 1) };
    levels.push(paint(size.width, size.height, 2, (x, y) => scaled(finer, x + 0.5, y + 0.5, size), 'f32'));
  }
  await expectSamples(
    { setup: 'let atlas = mipmaps(src, w, h, 5)', sample: 'sample_mipmap(atlas, w, h, 5, u, v, 1, z)' },
    levels[0],
    (u, v, z) => along(tent, z + 0.5, (level) => scaled(levels[within(level, 5)], u, v, levels[0])),
  );
});

test.each(['nearest', 'bilinear', 'bicubic'])('sample_%s takes a stage of two dimensions', async (name) => {
  const program = (difference) => `import "sample"
    input src: u8[w, h, 2]; output out: f32[w, h]
    ${setup}
    plane(x, y) = edge(x, y, 1)
    out(x, y) = { let (u, v) = (x * 0.7, y * 1.1); sample_${name}(edge, u, v, 1) - ${difference} }`;
  for (const call of ['plane, u, v', 'plane, u, v, 0']) {
    const { out } = (await compile(program(`sample_${name}(${call})`))).runSync({ src: source });
    expect(new Set(out.data)).toEqual(new Set([0]));
  }
  await expect(compile(program(`sample_${name}(edge, u, v)`))).rejects.toThrow('3 dimensions, but is read with 2');
});
