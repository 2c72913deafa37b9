// Buffer arguments of every form, and a plain model of which elements each one means.

import { allocate, compile } from 'ambrotype';
import fc from 'fast-check';
import { coordinates, indexOf } from '../wrapper/helpers.js';

export const ARRAYS = { u8: Uint8Array, i16: Int16Array, f32: Float32Array, f64: Float64Array, u64: BigUint64Array };
/** Views are taken of a window with this many elements on each side, which nothing may write. */
export const MARGIN = 16;
export const WINDOW = 400;

const exactly = (length, item) => fc.array(item, { minLength: length, maxLength: length });
export const elementOf = (type, value) => (type === 'u64' ? BigInt(value) : value);

/** Each element gains an amount that depends on where it is, so a misplaced one shows. */
export const gainAt = (point) => point.reduce((gain, at, dimension) => gain + at * (dimension + 1), 1);

export function pipelineFor(type, rank, options) {
  const variables = Array.from({ length: rank }, (_, dimension) => `i${dimension}`);
  const extents = variables.map((name) => `${name}s`);
  const gain = variables.map((name, dimension) => `${name} * ${dimension + 1}`).join(' + ');
  const source = `
    input src: ${type}[${extents}]
    output out: ${type}[${extents}]
    out(${variables}) = src(${variables}) + ${type}(1 + ${gain})`;
  return compile(source, options);
}

const MEMORIES = {
  plain: (bytes) => new ArrayBuffer(bytes),
  shared: (bytes) => new SharedArrayBuffer(bytes),
  resizable: (bytes) => new ArrayBuffer(bytes, { maxByteLength: 2 * bytes }),
};
export const homes = fc.constantFrom(...Object.keys(MEMORIES), 'allocated');

/** The window and its margins, full of values below 100. */
export async function arenaOf(type, home, seed) {
  const length = WINDOW + 2 * MARGIN;
  const Elements = ARRAYS[type];
  const arena =
    home === 'allocated'
      ? (await allocate(type, [length])).data
      : new Elements(MEMORIES[home](length * Elements.BYTES_PER_ELEMENT));
  for (let index = 0; index < length; index++) arena[index] = elementOf(type, (index * 7 + seed) % 97);
  return arena;
}

export const shapes = fc.array(fc.oneof({ weight: 12, arbitrary: fc.integer({ min: 1, max: 4 }) }, fc.constant(0)), {
  minLength: 1,
  maxLength: 4,
});

function denseLayout(shape, order, gaps = [], signs = [], offset = 0) {
  const stride = [];
  let step = 1;
  for (const dimension of order) {
    step += gaps[dimension] ?? 0;
    stride[dimension] = signs[dimension] ? -step : step;
    if (signs[dimension]) offset += Math.max(shape[dimension] - 1, 0) * step;
    step *= Math.max(shape[dimension], 1);
  }
  return { stride, offset };
}

/** `{ form, stride, offset }`. Some reach outside the window, and some overlap themselves. */
export function layoutsOf(shape) {
  const rank = shape.length;
  const dimensions = [...shape.keys()];
  const orders = fc.shuffledSubarray(dimensions, { minLength: rank });
  const tidy = fc
    .tuple(orders, exactly(rank, fc.nat(2)), exactly(rank, fc.boolean()), fc.nat(20))
    .map((choices) => denseLayout(shape, ...choices));
  const wild = fc.record({
    stride: exactly(rank, fc.integer({ min: -30, max: 30 })),
    offset: fc.integer({ min: -5, max: WINDOW + 5 }),
  });
  const strided = fc
    .tuple(fc.constantFrom('view', ...(rank > 1 ? ['stack'] : [])), fc.oneof(tidy, wild))
    .map(([form, layout]) => ({ form, ...layout }));
  if (rank > 3 || shape.includes(0)) return strided;
  const dense = fc
    .tuple(fc.constantFrom(...(rank === 1 ? ['array'] : ['image', 'sharp', 'mat'])), fc.nat(20))
    .map(([form, offset]) => ({ form, ...denseLayout(shape, rank === 3 ? [2, 0, 1] : dimensions, [], [], offset) }));
  return fc.oneof(strided, strided, dense);
}

const DEPTHS = { u8: ['uchar', 0], i16: ['short', 3], f32: ['float', 5], f64: ['double', 6] };

export function argumentOf(type, arena, shape, { form, stride, offset }) {
  const window = arena.subarray(MARGIN, MARGIN + WINDOW);
  if (form === 'view') return { data: window, shape: [...shape], stride: [...stride], offset };
  if (form === 'stack') {
    const layer = (index) => ({ form: 'view', stride: stride.slice(0, -1), offset: offset + index * stride.at(-1) });
    return Array.from({ length: shape.at(-1) }, (_, index) =>
      argumentOf(type, arena, shape.slice(0, -1), layer(index)),
    );
  }
  const [width, height = 1, channels = 1] = shape;
  const data = window.subarray(offset, offset + width * height * channels);
  if (form === 'array') return data;
  if (form === 'image' || !DEPTHS[type]) return { data, width, height };
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const [name, code] = DEPTHS[type];
  if (form === 'sharp') return { data: bytes, info: { width, height, channels, depth: name } };
  const step = [bytes.length / height, bytes.length / height / width];
  return { data: bytes, rows: height, cols: width, step, channels: () => channels, depth: () => code };
}

/** Where in the window each point is. */
export const placesOf = (shape, layout) => coordinates(shape).map((point) => indexOf(layout, point));
export const isInside = (places) => places.every((place) => place >= 0 && place < WINDOW);
export const areDistinct = (places) => new Set(places).size === places.length;

/** A run's element type, shape, layouts and manner. */
export const runs = shapes.chain((shape) =>
  fc.record({
    type: fc.constantFrom(...Object.keys(ARRAYS)),
    shape: fc.constant(shape),
    src: layoutsOf(shape),
    out: layoutsOf(shape),
    homes: exactly(2, homes),
    method: fc.constantFrom('run', 'runSync'),
  }),
);
