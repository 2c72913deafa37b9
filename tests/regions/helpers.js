import { coordinates, indexOf } from '../wrapper/helpers.js';

export const blurOf = (boundary = 'repeat_edge(src)') => `
  input  src: u8[w, h, ch]
  output out: u8[w, h, ch]
  let edge = ${boundary}
  rows(x, y, c) = sum(edge(x + i, y, c) for i in -2..=2)
  out(x, y, c) = sum(rows(x, y + j, c) for j in -2..=2) div 25`;

/** A view of a region of a strided buffer. */
export function boxOf(view, { origin, shape }) {
  return { data: view.data, shape, stride: view.stride, offset: indexOf(view, origin) };
}

/** The function's values over a region, in memory of their own, with the channels of an image interleaved. */
export function generate({ origin, shape }, at, Type = Uint8Array) {
  const order = shape.length === 3 ? [2, 0, 1] : shape.keys();
  const stride = [];
  let length = 1;
  for (const dimension of order) {
    stride[dimension] = length;
    length *= shape[dimension];
  }
  const view = { data: new Type(length), shape, stride };
  for (const point of coordinates(shape)) {
    view.data[indexOf(view, point)] = at(...point.map((step, dimension) => origin[dimension] + step));
  }
  return view;
}

export const whole = (shape) => ({ origin: shape.map(() => 0), shape });

/** It differs from place to place even where coordinates are huge. */
export function noise(x, y = 0, c = 0, ...rest) {
  const outer = rest.reduce((sum, at) => sum * 7 + at, c);
  return Math.imul(Math.imul(x, 0x9e3779b1) ^ Math.imul(y + 1, 0x85ebca6b) ^ (outer * 0x3d4d51), 0xc2b2ae35) >>> 24;
}

/** What `blurOf()` gives for `noise` of this shape. */
export function blurredNoise([w, h]) {
  const clamp = (at, extent) => Math.max(Math.min(at, extent - 1), 0);
  return (x, y, c) => {
    const taps = coordinates([5, 5]).map(([i, j]) => noise(clamp(x + i - 2, w), clamp(y + j - 2, h), c));
    return Math.floor(taps.reduce((sum, tap) => sum + tap) / 25);
  };
}
