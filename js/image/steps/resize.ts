// Works out sizes as sharp does.

import { checkOptions, oneOf } from '../../options.js';
import { COLOUR, type Colour, toRgba } from '../colours.js';
import { SIDE, withCutNoted } from '../frames.js';
import type { Insets, Picture, Size } from '../picture.js';
import { FLAG } from '../quantity.js';
import type { Step } from '../step.js';
import { crop, pad } from './geometry.js';
import { type Corner, POSITION, type Position, around, isGravity, place, strategyOf } from './gravity.js';
import { mostInteresting } from './interest.js';
import { KERNEL_NAMES, type Resampling, SHRUNK_SIDE, resample } from './resample.js';

export interface ResizeOptions extends Resampling {
  readonly width?: number | null;
  readonly height?: number | null;
  readonly fit?: 'cover' | 'contain' | 'fill' | 'inside' | 'outside';
  readonly position?: Position;
  readonly background?: Colour;
  readonly withoutEnlargement?: boolean;
  readonly withoutReduction?: boolean;
  /** With `false`, a JPEG is decoded whole. */
  readonly fastShrinkOnLoad?: boolean;
}

const SIDE_OR_NONE = { ...SIDE, accepts: (value: unknown) => value === null || SIDE.accepts(value) };
const RULES = {
  width: SIDE_OR_NONE,
  height: SIDE_OR_NONE,
  fit: oneOf('cover', 'contain', 'fill', 'inside', 'outside'),
  position: POSITION,
  background: COLOUR,
  kernel: oneOf(...KERNEL_NAMES),
  withoutEnlargement: FLAG,
  withoutReduction: FLAG,
  fastShrinkOnLoad: FLAG,
  linear: FLAG,
};

/** The size of the whole picture, before `cover` cuts it or `contain` pads it. */
function scaledSize(source: Size, options: ResizeOptions): Size {
  const { width, height, fit = 'cover', withoutEnlargement, withoutReduction } = options;
  let across = width ? width / source.width : undefined;
  let down = height ? height / source.height : undefined;
  if (fit !== 'fill') {
    const scales = [across, down].filter((scale) => scale !== undefined);
    const choose = fit === 'cover' || fit === 'outside' ? Math.max : Math.min;
    across = down = scales.length > 0 ? choose(...scales) : 1;
  }
  const allowed = (scale: number): number => {
    if (withoutReduction) return Math.max(scale, 1);
    return withoutEnlargement ? Math.min(scale, 1) : scale;
  };
  const scaled = (side: number, scale = 1): number => Math.max(Math.round(side * allowed(scale)), 1);
  return { width: scaled(source.width, across), height: scaled(source.height, down) };
}

/** Where `kept` goes in the picture, once that has the size `all`. */
function cornerToKeep(picture: Picture, position: Position, kept: Size, all: Size): Corner | Promise<Corner> {
  if (typeof position === 'object') return around(position, kept, all);
  const strategy = strategyOf(position);
  const hasChoice = kept.width < all.width || kept.height < all.height;
  if (strategy && hasChoice) return mostInteresting(picture, strategy, kept, all);
  return place(kept, all, isGravity(position) ? position : 'centre', Math.ceil);
}

export function resize(given: ResizeOptions): Step {
  checkOptions(given, RULES);
  const options = { ...given };
  const { width, height, fit = 'cover', position: where = 'centre' } = options;
  const position = typeof where === 'object' ? { x: where.x, y: where.y } : where;
  const box = width && height ? { width, height } : undefined;
  const background = toRgba(options.background);

  const resizeTo = async (picture: Picture, size: Size, insets?: Insets): Promise<Picture> => {
    // Even one side alone is cut down to, if the picture may not shrink.
    if (fit === 'cover' && (box ?? options.withoutReduction)) {
      const kept = {
        width: Math.min(width ?? Infinity, size.width),
        height: Math.min(height ?? Infinity, size.height),
      };
      const side = size.width < picture.frame.width ? SHRUNK_SIDE : SIDE;
      const covering = resample(picture, size, options, kept, insets);
      const corner = await cornerToKeep(picture, position, kept, size);
      const cropped = crop(covering, { ...corner, ...kept }, side);
      return strategyOf(position) ? withCutNoted(cropped, 'crop', corner) : cropped;
    }
    const resampled = resample(picture, size, options, size, insets);
    if (!box || fit !== 'contain') return resampled;
    // With `withoutReduction`, the picture may be larger than the box.
    const canvas = { width: Math.max(box.width, size.width), height: Math.max(box.height, size.height) };
    const { left, top } = place(size, canvas, isGravity(position) ? position : 'centre', Math.floor);
    return pad(resampled, { left: -left, top: -top, ...canvas }, background);
  };
  const forSource: Step['forSource'] = (source) => {
    const size = scaledSize(source, options);
    // A decoder averages encoded values.
    const needsEveryPixel =
      options.kernel === 'nearest' || options.linear === true || options.fastShrinkOnLoad === false;
    return { size, needsEveryPixel, step: (insets) => (picture) => resizeTo(picture, size, insets) };
  };
  return Object.assign((picture: Picture) => resizeTo(picture, scaledSize(picture.frame, options)), {
    forSource,
    reshapes: fit === 'fill',
    keepsColours: fit !== 'contain',
  });
}
