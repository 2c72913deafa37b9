// Works out sizes as sharp does, and picks the way to resample.

import { checkOptions, oneOf } from '../../options.js';
import { COLOUR, type Colour, toRgba } from '../colours.js';
import type { Picture, Size, Step } from '../picture.js';
import { FLAG } from '../quantity.js';
import { SIDE, crop, newFrame, pad } from './geometry.js';
import { GRAVITY, type Gravity, place } from './gravity.js';

export interface ResizeOptions {
  readonly width?: number;
  readonly height?: number;
  readonly fit?: 'cover' | 'contain' | 'fill' | 'inside' | 'outside';
  readonly position?: Gravity;
  readonly background?: Colour;
  readonly kernel?: keyof typeof KERNELS | 'nearest';
  readonly withoutEnlargement?: boolean;
  /** Whether to average light, not encoded values. By default, only when shrinking. */
  readonly linear?: boolean;
}

const KERNELS = {
  lanczos3: { def: 'resize.lanczos3', reach: 3 },
  lanczos2: { def: 'resize.lanczos2', reach: 2 },
  cubic: { def: 'resize.catmull_rom', reach: 2 },
  linear: { def: 'resize.triangle', reach: 1 },
};
const RULES = {
  width: SIDE,
  height: SIDE,
  fit: oneOf('cover', 'contain', 'fill', 'inside', 'outside'),
  position: GRAVITY,
  background: COLOUR,
  kernel: oneOf(...Object.keys(KERNELS), 'nearest'),
  withoutEnlargement: FLAG,
  linear: FLAG,
};
const SHRUNK_SIDE = { ...SIDE, typical: 512 };
const ENLARGED_SIDE = { ...SIDE, typical: 4096 };
const FAR = 4;
/** A decoder's own shrinking is crude, so the kernel is left at least this much to do. */
const LEAST_SHRINK_AFTER_DECODING = 2;

/** The size of the whole picture, before `cover` cuts it or `contain` pads it. */
function scaledSize(source: Size, { width, height, fit = 'cover', withoutEnlargement }: ResizeOptions): Size {
  let across = width === undefined ? undefined : width / source.width;
  let down = height === undefined ? undefined : height / source.height;
  if (fit !== 'fill') {
    const scales = [across, down].filter((scale) => scale !== undefined);
    const choose = fit === 'cover' || fit === 'outside' ? Math.max : Math.min;
    across = down = scales.length > 0 ? choose(...scales) : 1;
  }
  const scaled = (side: number, scale = 1): number =>
    Math.max(Math.round(side * (withoutEnlargement ? Math.min(scale, 1) : scale)), 1);
  return { width: scaled(source.width, across), height: scaled(source.height, down) };
}

function resample(picture: Picture, size: Size, shown: Size, { kernel = 'lanczos3', linear }: ResizeOptions): Picture {
  const { draft, frame: from } = picture;
  if (size.width === from.width && size.height === from.height) return picture;
  const shrinks = size.width < from.width || size.height < from.height;
  const to = newFrame(picture, size, shrinks ? SHRUNK_SIDE : ENLARGED_SIDE, shown);
  const sizes = [from.w, from.h, to.w, to.h];
  if (kernel === 'nearest') return picture.move((f) => draft.call('resize.resize_nearest', f, ...sizes), to);
  const { def, reach } = KERNELS[kernel];
  const isFar = FAR * size.width <= from.width && FAR * size.height <= from.height;
  const method = isFar ? 'shrink_far' : shrinks ? 'shrink' : 'enlarge';
  return picture.mix(
    (linear ?? shrinks) ? 'linear' : 'srgb',
    ({ stage }) => draft.call(`resize.${method}`, stage, ...sizes, draft.use(def), reach),
    to,
  );
}

export function resize(given: ResizeOptions): Step {
  checkOptions(given, RULES);
  const options = { ...given };
  const { width, height, fit = 'cover', position = 'centre' } = options;
  const box = width !== undefined && height !== undefined ? { width, height } : undefined;
  const background = toRgba(options.background);

  const resizeTo = (picture: Picture, size: Size): Picture => {
    if (box && fit === 'cover') {
      const kept = { width: Math.min(box.width, size.width), height: Math.min(box.height, size.height) };
      const side = size.width < picture.frame.width ? SHRUNK_SIDE : SIDE;
      return crop(resample(picture, size, kept, options), { ...place(kept, size, position, Math.ceil), ...kept }, side);
    }
    const resampled = resample(picture, size, size, options);
    if (!box || fit !== 'contain') return resampled;
    const { left, top } = place(size, box, position, Math.floor);
    return pad(resampled, { left: -left, top: -top, ...box }, background);
  };
  const forSource: Step['forSource'] = (source) => {
    const size = scaledSize(source, options);
    const margin = LEAST_SHRINK_AFTER_DECODING;
    const least = options.kernel === 'nearest' ? source : { width: margin * size.width, height: margin * size.height };
    return { least, exact: size, step: (picture) => resizeTo(picture, size) };
  };
  return Object.assign((picture: Picture) => resizeTo(picture, scaledSize(picture.frame, options)), { forSource });
}
