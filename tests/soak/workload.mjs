// Programs whose every element can be worked out by hand, and arguments for them in every layout.

import { allocate } from 'ambrotype';

/** `salt` is in the code, so each gives another module. The kinds keep stages in scratch memory, or sum, or neither. */
const KINDS = [
  {
    text: (salt) => `out(x, y, c) = (src(x, y, c) + ${salt} * x + y) & 255`,
    at: (src, salt, x, y, c) => src(x, y, c) + salt * x + y,
  },
  {
    text: (salt) => `
      let edge = repeat_edge(src)
      across(x, y, c) = edge(x - 1, y, c) + ${salt} * x
      out(x, y, c) = (across(x, y, c) + across(x, y + 1, c)) & 255
      schedule { across.compute_root().parallel(y); out.parallel(y) }`,
    at: (src, salt, x, y, c) => src(x - 1, y, c) + src(x - 1, y + 1, c) + 2 * salt * x,
  },
  {
    text: (salt) => `out(x, y, c) = (sum(src(x, y, k) for k in 0..ch) + ${salt} * y + c) & 255`,
    at(src, salt, x, y, c, channels) {
      let total = salt * y + c;
      for (let k = 0; k < channels; k++) total += src(x, y, k);
      return total;
    },
  },
];

export function programNumbered(salt) {
  const { text, at } = KINDS[salt % KINDS.length];
  return { source: `input src: u8[w, h, ch]\noutput out: u8[w, h, ch]\n${text(salt)}`, salt, at };
}

const ORDINARY_LAYOUTS = [
  ([w, , ch]) => ({ stride: [ch, w * ch, 1], offset: 0 }),
  ([w, h]) => ({ stride: [1, w, w * h], offset: 0 }),
  ([w, h, ch]) => ({ stride: [ch, -(w * ch + 5), 1], offset: (h - 1) * (w * ch + 5) }),
];
export const LAYOUT_COUNT = ORDINARY_LAYOUTS.length + 1;

/** The last layout is a buffer from `allocate`, which nobody disposes of. */
export async function bufferOf(shape, layout) {
  if (layout === ORDINARY_LAYOUTS.length) return allocate('u8', shape);
  const [w, h, ch] = shape;
  return { data: new Uint8Array((w * ch + 5) * h), shape, ...ORDINARY_LAYOUTS[layout](shape) };
}

const NOISE = Uint8Array.from({ length: 1 << 20 }, (_, index) => Math.imul(index * index, 0x9e3779b1) >>> 24);

/** A buffer of up to 1 MB, with contents of its own. */
export async function pictureOf(shape, layout, seed) {
  const buffer = await bufferOf(shape, layout);
  const { data } = buffer;
  const start = (seed * 7919) % (NOISE.length - data.length);
  data.set(NOISE.subarray(start, start + data.length));
  return buffer;
}

function readerOf({ data, shape: [w, h], stride: [across, down, deep], offset }) {
  return (x, y, c) => data[offset + Math.min(Math.max(x, 0), w - 1) * across + Math.min(y, h - 1) * down + c * deep];
}

/** Checks every `rowStep`th row, upwards from the last. */
export function isRight({ salt, at }, src, out, rowStep = 1) {
  if (out.shape.join() !== src.shape.join()) return false;
  const [w, h, ch] = src.shape;
  const [source, result] = [readerOf(src), readerOf(out)];
  for (let y = h - 1; y >= 0; y -= rowStep) {
    for (let x = 0; x < w; x++) {
      for (let c = 0; c < ch; c++) {
        if (result(x, y, c) !== (at(source, salt, x, y, c, ch) & 255)) return false;
      }
    }
  }
  return true;
}
