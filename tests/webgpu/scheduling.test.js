// Each test pins one decision, and checks the pixels too.

import { interleaved, paint } from '../wrapper/helpers.js';
import { expectSameAsWasm } from './helpers.js';

const grey = (width, height) =>
  paint({ data: new Uint8Array(width * height), shape: [width, height], stride: [1, width] });

async function dispatchesOf(source, args) {
  return (await expectSameAsWasm(source, args)).explain(args).loops.trimEnd().split('\n');
}

test('a chain of pointwise stages is one dispatch, whatever its schedule block says', async () => {
  const source = `
    input src: u8[w, h, 3]; output out: u8[w, h, 3]
    luma(x, y) = (77 * src(x, y, 0) + 150 * src(x, y, 1) + 29 * src(x, y, 2)) >> 8
    vivid(x, y, c) = 2 * src(x, y, c) - luma(x, y)
    out(x, y, c) = vivid(x, y, 2 - c)
    schedule { luma.compute_root(); vivid.compute_root(); out.parallel(y) }`;
  expect(await dispatchesOf(source, { src: interleaved(21, 5, 3) })).toEqual([
    'dispatch out over x, y in 16x16 workgroups',
  ]);
});

test.each([
  [3, '36x20'],
  [4, '20x20'],
])('a stencil over a costly stage of %i channels reads a tile', async (channels, size) => {
  const source = `
    input src: u8[w, h, ch]; output out: u8[w, h, ch]
    let edge = mirror_image(src)
    mixed(x, y, c) = (edge(x, y, c) * edge(x, y, 0) + x * y) % 251
    out(x, y, c) = sum(mixed(x + i, y + j, c) * (i + 3) for i in -2..=2, j in -2..=2) & 255`;
  const [, tile] = await dispatchesOf(source, { src: interleaved(37, 19, channels) });
  expect(tile).toBe(`  stage mixed in a ${size} tile`);
});

test('a costly table is made once, and a wide stencil reads a buffer', async () => {
  const source = `
    input src: u8[w, h]; output out: i32[w, h]
    table(v) = (v * v * v + 7 * v) % 1009 + popcount(v * 12345) + (v * v) div 3
    let edge = repeat_edge(src)
    rows(x, y) = sum(table(edge(x + i, y)) for i in -40..=40)
    out(x, y) = sum(rows(x, y + j) for j in -40..=40)`;
  const names = (await dispatchesOf(source, { src: grey(20, 9) })).map((line) => line.split(' ')[1]);
  expect(names).toEqual(['table', 'rows', 'out']);
});

test('an integer scatter uses atomics, with its filter', async () => {
  const source = `
    input src: u8[w, h]; output out: i32[256, 2]
    found(v) = (0, 1000000)
    found(src(i, j)) = (found(src(i, j))[0] + 1, min(found(src(i, j))[1], i + w * j)) for i in 0..w, j in 0..h if i != j
    out(v, k) = k == 0 ? found(v)[0] : found(v)[1]`;
  expect(await dispatchesOf(source, { src: grey(150, 70) })).toContain(
    'dispatch found.update(0) over i, j in 16x16 workgroups, with atomics',
  );
});

test('a scan runs in order along its own axis, and in parallel across it', async () => {
  const source = `
    input src: u8[w, h]; output out: u16[w, h]
    out(x, y) = src(x, y)
    out(i, y) += out(i - 1, y) for i in 1..w
    out(i, j) += out(i, j - 1) for i in 0..w, j in 1..h`;
  expect(await dispatchesOf(source, { src: grey(70, 9) })).toEqual(
    expect.arrayContaining([
      'dispatch out.update(0) over y in 64x1 workgroups, in order over i',
      'dispatch out.update(1) over i in 64x1 workgroups, in order over j',
    ]),
  );
});

test('a reduction of the whole image is cut into rows', async () => {
  const source = `
    input src: u8[w, h]; output total: i32[]; output least: i32[]
    total() = sum(src(i, j) for i in 0..w, j in 0..h if i != j)
    least() = minimum(src(i, j) - j for i in 0..w, j in 0..h)`;
  const dispatches = await dispatchesOf(source, { src: grey(90, 70) });
  expect(dispatches).toContain('dispatch total.rows over j in 64x1 workgroups');
  expect(dispatches).toContain('dispatch least.rows over j in 64x1 workgroups');
  await expectSameAsWasm(source, { src: grey(0, 3) });
  await expectSameAsWasm(source, { src: grey(3, 0) });
});

test('sums of rows are made in parallel, though one invocation reads them', async () => {
  const source = `
    input src: u8[w, h]; output total: f32[]
    row(y) = sum(src(i, y) for i in 0..w)
    total() = sum(f32(row(j)) for j in 0..h)`;
  expect(await dispatchesOf(source, { src: grey(90, 70) })).toEqual([
    'dispatch row over y in 64x1 workgroups',
    'dispatch total once in 1x1 workgroups',
  ]);
});

describe('more buffers than a shader can bind', () => {
  const names = Array.from({ length: 12 }, (_, index) => `in${index}`);
  const inputs = names.map((name) => `input ${name}: u8[n]`).join('\n');
  const args = Object.fromEntries(names.map((name, index) => [name, Uint8Array.of(index, 2 * index, 7, 9, 250)]));
  const weighted = (some) => some.map((name) => `${name}(x) * ${name.slice(2)}`).join(' + ');

  test('fused stages are split', async () => {
    const source = `${inputs}; output out: i32[n]
      low(x) = ${weighted(names.slice(0, 6))}; high(x) = ${weighted(names.slice(6))}
      out(x) = low(x) - high(x)`;
    expect((await dispatchesOf(source, args)).map((line) => line.split(' ')[1])).toEqual(['low', 'out']);
  });

  test('those of one expression share a binding', async () => {
    const pipeline = await expectSameAsWasm(`${inputs}; output out: i32[n]; out(x) = ${weighted(names)}`, args);
    expect(pipeline.explain(args).wgsl.match(/var<storage/g)).toHaveLength(8);
  });
});
