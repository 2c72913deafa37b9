// Works out sizes as sharp does.

import { checkOptions, oneOf } from '../../options.js';
import { COLOUR, type Colour, toRgba } from '../colours.js';
import { SIDE } from '../frames.js';
import type { Insets, Picture, Size } from '../picture.js';
import { FLAG } from '../quantity.js';
import type { Step } from '../step.js';
import { crop, pad } from './geometry.js';
import { GRAVITY, type Gravity, place } from './gravity.js';
import { KERNEL_NAMES, type Resampling, SHRUNK_SIDE, resample } from './resample.js';

export interface ResizeOptions extends Resampling {
  readonly width?: number;
  readonly height?: number;
  readonly fit?: 'cover' | 'contain' | 'fill' | 'inside' | 'outside';
  readonly position?: Gravity;
  readonly background?: Colour;
  readonly withoutEnlargement?: boolean;
}

const RULES = {
  width: SIDE,
  height: SIDE,
  fit: oneOf('cover', 'contain', 'fill', 'inside', 'outside'),
  position: GRAVITY,
  background: COLOUR,
  kernel: oneOf(...KERNEL_NAMES),
  withoutEnlargement: FLAG,
  linear: FLAG,
};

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

export function resize(given: ResizeOptions): Step {
  checkOptions(given, RULES);
  const options = { ...given };
  const { width, height, fit = 'cover', position = 'centre' } = options;
  const box = width !== undefined && height !== undefined ? { width, height } : undefined;
  const background = toRgba(options.background);

  const resizeTo = (picture: Picture, size: Size, insets?: Insets): Picture => {
    if (box && fit === 'cover') {
      const kept = { width: Math.min(box.width, size.width), height: Math.min(box.height, size.height) };
      const side = size.width < picture.frame.width ? SHRUNK_SIDE : SIDE;
      const covering = resample(picture, size, options, kept, insets);
      return crop(covering, { ...place(kept, size, position, Math.ceil), ...kept }, side);
    }
    const resampled = resample(picture, size, options, size, insets);
    if (!box || fit !== 'contain') return resampled;
    const { left, top } = place(size, box, position, Math.floor);
    return pad(resampled, { left: -left, top: -top, ...box }, background);
  };
  const forSource: Step['forSource'] = (source) => {
    const size = scaledSize(source, options);
    // A decoder averages encoded values.
    const needsEveryPixel = options.kernel === 'nearest' || options.linear === true;
    return { size, needsEveryPixel, step: (insets) => (picture) => resizeTo(picture, size, insets) };
  };
  return Object.assign((picture: Picture) => resizeTo(picture, scaledSize(picture.frame, options)), {
    forSource,
    reshapes: fit === 'fill',
  });
}
