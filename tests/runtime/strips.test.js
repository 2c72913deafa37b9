// Large runs over ordinary arrays go in strips. Each must give what the same program gives whole, in place.

import { allocate, compile } from 'ambrotype';
import { loadHeap } from '../../dist/targets/wasm/heap.js';
import { MARK, inOwnProcess } from '../wrapper/helpers.js';

const [WIDTH, HEIGHT] = [1501, 1203];
const IMAGE = 'input src: u8[w, h, ch];';

const photo = { data: new Uint8Array(WIDTH * HEIGHT * 4), width: WIDTH, height: HEIGHT };
for (let index = 0; index < photo.data.length; index++) photo.data[index] = (index * 2654435761) >>> 24;
const blank = () => ({ ...photo, data: new Uint8Array(photo.data.length) });
const bytesOf = ({ data }) => Buffer.from(data.buffer, data.byteOffset, data.byteLength);

/** A written schedule is never cut. */
async function whole(source, args, options) {
  return (await compile(source, { schedule: 'out.parallel(y)' })).run(args, options);
}

/** Gives the outputs, and the most bytes that were staged in one block. */
async function watched(action) {
  const heap = await loadHeap();
  let mostBytes = 0;
  heap.allocate = (bytes, purpose) => {
    mostBytes = Math.max(mostBytes, bytes);
    return Object.getPrototypeOf(heap).allocate.call(heap, bytes, purpose);
  };
  try {
    return { outputs: await action(), mostBytes };
  } finally {
    delete heap.allocate;
  }
}

function expectSame(outputs, expected) {
  for (const [name, output] of Object.entries(expected)) {
    expect([outputs[name].shape, bytesOf(outputs[name]).compare(bytesOf(output))]).toEqual([output.shape, 0]);
  }
}

const CUT = {
  'a stencil': MARK,
  'a flip': `${IMAGE} output out: u8[w, h, ch]; out(x, y, c) = src(x, h - 1 - y, c)`,
  'a crop': `${IMAGE} output out: u8[w - 90, h - 7, ch]; out(x, y, c) = src(x + 50, y + 3, c)`,
  'a border of over a strip': `${IMAGE} output out: u8[w, h + 900, ch]
    out(x, y, c) = y < 900 ? 7 : src(x, max(y - 900, 0), c)`,
  'a planar result': `${IMAGE} output out: u8[w, h, 5]; out(x, y, c) = src(x, y, c % ch)`,
  'two outputs': `${IMAGE} output out: u8[w, h, ch]; output red: i16[w - 1, h]
    out(x, y, c) = 255 - src(x, y, c); red(x, y) = src(x + 1, y, 0) - src(x, y, 0)`,
};

const UNCUT = {
  'a scan down the columns': `${IMAGE} output out: u8[w, h, ch]
    out(x, y, c) = src(x, y, c); out(x, y, c) = out(x, y - 1, c) ^ src(x, y, c) for y in 1..h`,
  'a lookup anywhere in one half': `${IMAGE} output out: u8[w, h, ch]
    out(x, y, c) = y > h div 2 ? src(x, (src(x, y, c) * 5) % h, c) : src(x, y, c)`,
  'outputs of two heights': `${IMAGE} output out: u8[w, h, ch]; output top: u8[w, 1]
    out(x, y, c) = src(x, y, c); top(x, y) = src(x, y, 0)`,
};

describe.each([
  ['one thread', { threads: 1 }, 'run'],
  ['the caller and a worker', { threads: 2 }, 'runSync'],
  ['workers alone', { threads: 3, offload: 'always' }, 'run'],
])('on %s', (_, options, method) => {
  test.each(Object.keys(CUT))('%s goes in strips', async (name) => {
    const pipeline = await compile(CUT[name], options);
    const fractions = [];
    const onProgress = (fraction) => fractions.push(fraction);
    const { outputs, mostBytes } = await watched(() => pipeline[method]({ src: photo }, { onProgress }));
    expectSame(outputs, await whole(CUT[name], { src: photo }));
    expect(mostBytes).toBeLessThan(photo.data.length / 2);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect([fractions.length > 3, fractions.indexOf(1)]).toEqual([true, fractions.length - 1]);
  });
});

test.each(Object.keys(UNCUT))('%s goes whole', async (name) => {
  const pipeline = await compile(UNCUT[name]);
  const { outputs, mostBytes } = await watched(() => pipeline.run({ src: photo }));
  expectSame(outputs, await whole(UNCUT[name], { src: photo }));
  expect(mostBytes).toBe(photo.data.length);
});

test('a region goes in strips too, into a view whose gaps stay as they are', async () => {
  const region = { left: 3, top: 11, width: WIDTH - 20, height: HEIGHT - 30 };
  const view = ({ data }) => {
    const row = 4 * WIDTH;
    return { data, shape: [region.width, region.height, 4], stride: [4, -row, 1], offset: (HEIGHT - 2) * row + 5 };
  };
  const [cut, uncut] = [view(blank()), view(blank())];
  const { mostBytes } = await watched(async () => (await compile(MARK)).run({ src: photo, out: cut }, { region }));
  await whole(MARK, { src: photo, out: uncut }, { region });
  expect([bytesOf(cut).compare(bytesOf(uncut)), mostBytes < photo.data.length / 2]).toEqual([0, true]);
});

test.each([
  ['the same array', (memory) => memory],
  ['another SharedArrayBuffer over the same memory', (memory) => structuredClone(memory)],
])('an output in %s does not write over what a later strip reads', async (_, alias) => {
  const memory = new SharedArrayBuffer(photo.data.length);
  const [src, out] = [memory, alias(memory)].map((buffer) => ({ ...photo, data: new Uint8Array(buffer) }));
  src.data.set(photo.data);
  expectSame(await (await compile(CUT['a flip'])).run({ src, out }), await whole(CUT['a flip'], { src: photo }));
});

test('an abort between strips ends the writes, and frees all that was staged', async () => {
  const mark = await compile(MARK, { threads: 2, offload: 'always' });
  const out = await allocate('u8', [WIDTH, HEIGHT, 4]);
  const heap = await loadHeap();
  const firstFree = () => {
    const address = heap.allocate(1 << 20, 'a probe');
    heap.free(address);
    return address;
  };
  await mark.run({ src: photo, out });
  const before = firstFree();
  const controller = new AbortController();
  const onProgress = (fraction) => fraction > 0 && controller.abort('enough');
  await expect(mark.run({ src: photo, out }, { signal: controller.signal, onProgress })).rejects.toBe('enough');
  out.data.fill(1);
  await mark.run({ src: photo });
  expect([out.data.every((value) => value === 1), firstFree()]).toEqual([true, before]);
  out.dispose();
});

async function compilesAt({ compile }, source, sides) {
  const mark = await compile(source);
  const didCompile = [];
  for (const side of sides) {
    await mark.run({ src: { data: new Uint8Array(side * side * 4), width: side, height: side } });
    didCompile.push(mark.timings.compile > 0);
  }
  return didCompile;
}

test.each([[[30, 1400, 50, 1500]], [[1400, 30, 1500, 50]]])('a change of size does not compile: %j', async (sides) => {
  expect(await inOwnProcess(compilesAt, [MARK, sides])).toEqual([true, false, false, false]);
});
