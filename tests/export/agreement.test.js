// An export gives the library's bits, through its loader and through its function, in every layout.

import { argumentsFor, sourceOf } from '../examples/arguments.js';
import { paint } from '../wrapper/helpers.js';
import { Host } from './direct.js';
import { BUILD_TIMEOUT_MS, bytesOf, exportFolder } from './helpers.js';

const { build } = exportFolder();

// A stencil, a reduction with scratch, a table beside the image, and a stack.
const FLAGS = { median: [], equalize: ['--layouts', 'rgb'], lut3d: ['--layouts', 'rgba,planar'], stack_mean: [] };
const EXAMPLES = Object.keys(FLAGS);
const built = {};
beforeAll(async () => {
  const buildOne = async (name) => (built[name] = await build(name, sourceOf(name), { flags: FLAGS[name] }));
  await Promise.all(EXAMPLES.map(buildOne));
}, BUILD_TIMEOUT_MS);

const LAYOUTS = {
  interleaved: { order: [2, 0, 1, 3] },
  planar: { order: [0, 1, 2, 3] },
  cropped: { order: [2, 0, 1, 3], margin: 5 },
  'cropped planar': { order: [0, 1, 2, 3], margin: 3 },
  flipped: { order: [2, 0, 1, 3], flipped: 1 },
  mirrored: { order: [2, 0, 1, 3], flipped: 0 },
  transposed: { order: [2, 1, 0, 3] },
};
const GAP = 0xa5;

function laidOut(shape, { order, margin = 0, flipped }) {
  const stride = [];
  let length = 1;
  let offset = 0;
  for (const dimension of order.filter((dimension) => dimension < shape.length)) {
    const around = dimension < 2 ? margin : 0;
    stride[dimension] = dimension === flipped ? -length : length;
    offset += length * (dimension === flipped ? Math.max(shape[dimension] - 1, 0) : around);
    length *= Math.max(shape[dimension], 1) + 2 * around;
  }
  return { data: new Uint8Array(length).fill(GAP), shape, stride, offset };
}

const detail = (x, y, c, frame = 0) => (x * 37 + y * 101 + c * 59 + x * y + frame * 83) & 255;

function argumentsIn(name, shape, layout) {
  if (name === 'stack_mean') return { frames: paint(laidOut([...shape, 2], layout), detail) };
  return { ...argumentsFor(name, 1, 1), src: paint(laidOut(shape, layout), detail) };
}

function positional({ signature: { inputs, params } }, args) {
  return [...inputs.map(({ name }) => args[name]), ...params.map((param) => param.default)];
}

const SHAPES = [
  [37, 6, 4],
  [35, 18, 3],
  [70, 5, 1],
  [21, 3, 5],
  [1, 1, 4],
  [1, 9, 3],
  [0, 3, 4],
];

describe.each(EXAMPLES)('%s', (name) => {
  test.each(Object.entries(LAYOUTS))('%s', async (_, layout) => {
    const { exported, library, module } = built[name];
    for (const shape of SHAPES.filter(([, , channels]) => name !== 'lut3d' || channels >= 3)) {
      const args = argumentsIn(name, shape, layout);
      const same = (actual, expected) =>
        expect([shape, bytesOf(actual).equals(bytesOf(expected))]).toEqual([shape, true]);
      // The library's code for one layout is enough, since a layout never changes its bits.
      const { out: expected } = library.runSync(argumentsIn(name, shape, LAYOUTS.interleaved));
      const { out } = await exported.run(args);
      expect([out.type, out.shape, out.stride]).toEqual([expected.type, expected.shape, expected.stride]);
      same(out.data, expected.data);

      const { data: withGaps } = paint(laidOut(shape, layout), (...point) => expected.get(...point));
      same(exported.runSync({ ...args, out: laidOut(shape, layout) }).out.data, withGaps);
      // The buffers lie too low for a kernel, and then high enough.
      for (const top of [1024, 65536]) {
        const host = new Host(module, top);
        const target = laidOut(shape, layout);
        expect([host.run(...positional(library, args), target), host.live.size]).toEqual([0, 0]);
        same(target.data, withGaps);
      }
    }
  });
});

test('each layout gets its own kernel, and a mix gets the fallback', () => {
  const KERNEL_OFFSET = 276; // of `kernel` in wasm-runtime/export/call.h
  const kernelFor = (channels, from, to = from) => {
    const host = new Host(built.median.module, 65536);
    const { src } = argumentsIn('median', [9, 7, channels], LAYOUTS[from]);
    const [input, output] = [src, laidOut(src.shape, LAYOUTS[to])].map((view) =>
      host.describe(view, host.put(view.data)),
    );
    const call = host.exports.start(input, output);
    return new DataView(host.memory.buffer).getUint32(call + KERNEL_OFFSET, true);
  };
  expect([kernelFor(4, 'interleaved'), kernelFor(4, 'cropped', 'flipped')]).toEqual([0, 0]);
  expect([kernelFor(3, 'interleaved'), kernelFor(1, 'interleaved'), kernelFor(1, 'planar')]).toEqual([1, 2, 2]);
  expect([kernelFor(3, 'cropped planar'), kernelFor(4, 'planar'), kernelFor(7, 'planar')]).toEqual([3, 4, 4]);
  expect([kernelFor(4, 'mirrored'), kernelFor(3, 'planar', 'interleaved')]).toEqual([5, 5]);
});

test('an output may be its own input, or lie across it', () => {
  const { exported, library, module } = built.median;
  for (const shift of [0, 44]) {
    const fresh = () => {
      const src = paint(laidOut([30, 20, 4], LAYOUTS.cropped), detail);
      return { src, out: { ...src, offset: src.offset + shift } };
    };
    const expected = bytesOf(library.runSync(fresh()).out.data);
    expect(bytesOf(exported.runSync(fresh()).out.data).equals(expected)).toBe(true);
    const { src, out } = fresh();
    expect([new Host(module, 65536).run(src, out), bytesOf(out.data).equals(expected)]).toEqual([0, true]);
  }
});

test("the loader takes the library's forms, and gives results like its own", () => {
  const { exported, library } = built.median;
  const { src } = argumentsFor('median', 13, 7, 3);
  const { out: earlier } = library.runSync({ src });
  const mat = { rows: 7, cols: 11, step: [39, 3], data: new Uint8Array(src.data), channels: () => 3, depth: () => 0 };
  const planes = [0, 1, 2].map((c) => ({ data: src.data, shape: [13, 7], stride: [3, 39], offset: c }));
  const broadcast = { data: src.data, shape: [13, 7, 3], stride: [3, 0, 1] };
  const seen = ({ out }) => ({
    ...out,
    sizes: [out.width, out.height, out.channels],
    corner: out.crop(1, 2, 3, 4).flip().transpose().get(0, 1, 2),
    image: { ...out.toImageData() },
  });
  for (const form of [src, { data: src.data, info: src }, earlier.flip('x'), mat, planes, broadcast]) {
    expect(seen(exported.runSync({ src: form }))).toEqual(seen(library.runSync({ src: form })));
  }
  const layers = [0, 1, 2].map(() => ({ data: new Uint8Array(13 * 7), width: 13, height: 7 }));
  expect(exported.runSync({ src, out: layers }).out.data).toEqual(earlier.data);
  expect([...layers[1].data]).toEqual([...earlier.data].filter((_, at) => at % 3 === 1));

  const frames = [src, earlier, earlier.flip()];
  const { stack_mean: mean } = built;
  expect(mean.exported.runSync({ frames }).out.data).toEqual(mean.library.runSync({ frames }).out.data);
});

test('when any one allocation fails, the function says so and keeps nothing', () => {
  const { module, library } = built.equalize;
  const args = positional(library, argumentsIn('equalize', [9, 7, 4], LAYOUTS.interleaved));
  const codes = [];
  while (codes.at(-1) !== 0) {
    const host = Object.assign(new Host(module), { allowance: codes.length });
    codes.push(host.run(...args, laidOut([9, 7, 4], LAYOUTS.interleaved)));
    expect(host.live.size).toBe(0);
  }
  expect(codes.length).toBeGreaterThan(5);
  expect(new Set(codes)).toEqual(new Set([-8, 0]));
});
