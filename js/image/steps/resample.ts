// Picks the way to resample a picture to another size.

import { AmbrotypeError } from '../../errors.js';
import { type Code, tuple } from '../draft.js';
import { SIDE, newFrame, placedIn } from '../frames.js';
import { scaling } from '../mapping.js';
import type { Frame, Insets, Picture, Size, Space, Transform } from '../picture.js';
import { real } from '../quantity.js';

export interface Resampling {
  readonly kernel?: keyof typeof KERNELS | 'nearest';
  /** Whether to average light, not encoded values. By default, only when shrinking. */
  readonly linear?: boolean;
}

interface Kernel {
  readonly def: string;
  readonly reach: number;
  /** For one with negative lobes: what makes `shrink_light` pass a period of 4 pixels as it does. */
  readonly sharpness?: number;
}

const KERNELS = {
  lanczos3: { def: 'resize.lanczos3', reach: 3, sharpness: 1.6 },
  lanczos2: { def: 'resize.lanczos2', reach: 2, sharpness: 1.2 },
  cubic: { def: 'resize.catmull_rom', reach: 2, sharpness: 1.15 },
  mitchell: { def: 'resize.mitchell', reach: 2, sharpness: 0.65 },
  mks2013: { def: 'resize.mks2013', reach: 3, sharpness: 2 },
  mks2021: { def: 'resize.mks2021', reach: 5, sharpness: 1.35 },
  linear: { def: 'resize.triangle', reach: 1 },
};
export const KERNEL_NAMES = [...Object.keys(KERNELS), 'nearest'];
export const SHRUNK_SIDE = { ...SIDE, typical: 512 };
const HALVED_SIDE = { ...SIDE, typical: 1024 };
const ENLARGED_SIDE = { ...SIDE, typical: 4096 };
const INSET = real('inset', -2, 2, 0);
const NO_INSETS: Insets = [0, 0, 0, 0];
const FAR = 4;
/** Beyond this a window has too many terms for a sum in `f32`, and the shrink is made in rounds. */
const MOST_SHRINK = 1024;
/** What is left for the last round: so much that the earlier ones add no blur to speak of. */
const LAST_SHRINK = 32;
/** The standard library finds pixels exactly, in 32 bits, on sides up to this. */
const LONGEST_SOURCE = 1 << 28;
/** On longer sides, a window has more taps than the forms for bytes spell out. */
const LONGEST_FIXED = 1 << 14;
/** A wider kernel has too many taps for that as well. */
const WIDEST_FIXED = 3;
/**
 * Each run makes the tables of fixed light anew. Measured: floats halve 64 x 64 in a third of the time, and 160 x 160 in
 * the same. Only an animation has the runs to repay a program of its own.
 */
const FEWEST_FOR_TABLES = 1 << 14;

const sizesOf = ({ frame }: Picture, to: Frame): Code[] => [frame.w, frame.h, to.w, to.h];

/** A def of a module for resizing, and its arguments after the sizes. */
type Method = readonly [def: string, ...settings: (Code | number)[]];

interface Methods {
  readonly floats: Method;
  readonly bytes?: Method;
  readonly sixteenths?: Method;
}

function filtered(picture: Picture, to: Frame, space: Space, { floats, bytes, sixteenths }: Methods): Picture {
  const { frame, draft } = picture;
  const transform =
    (module: string, [def, ...settings]: Method): Transform =>
    (stage) =>
      draft.call(`${module}.${def}`, stage, ...sizesOf(picture, to), ...settings);
  const isFar = FAR * to.width <= frame.width && FAR * to.height <= frame.height;
  const suits = (side: number, wanted: number): boolean => side <= LONGEST_FIXED && (isFar || side < FAR * wanted);
  const [ofBytes, toSixteenths] = [bytes, sixteenths].map((method) => method && transform('resize_bytes', method));
  const isTiny = draft.setting.animated && space === 'linear' && frame.width * frame.height < FEWEST_FOR_TABLES;
  return picture
    .mix(space, ({ stage }) => transform('resize', floats)(stage), to, ofBytes, toSixteenths)
    .keepingShortcutIf(!isTiny && suits(frame.width, to.width) && suits(frame.height, to.height));
}

function shrunk(original: Picture, size: Size, kernel: Kernel, space: Space, insets = NO_INSETS): Picture {
  const { width, height } = original.frame;
  if (size.width === width && size.height === height) return original;
  const partWay = (from: number, to: number): number => (from > MOST_SHRINK * to ? LAST_SHRINK * to : from);
  const between = { width: partWay(width, size.width), height: partWay(height, size.height) };
  const picture = shrunk(original, between, KERNELS.linear, space);

  const { draft, hasAlpha, colours } = picture;
  const isFar = FAR * size.width <= between.width && FAR * size.height <= between.height;
  const [left, top, right, bottom] = insets;
  const stretch = scaling([(width - left - right) / size.width, (height - top - bottom) / size.height], [left, top]);
  const to = placedIn(original.frame, stretch, newFrame(picture, size, isFar ? SHRUNK_SIDE : HALVED_SIDE));
  const scales = [between.width / width, between.height / height];
  const scaled = insets.map((inset, side) => inset * scales[side % 2]);
  const [block, edges] = [isFar ? 2 : 1, tuple(draft.params(INSET, scaled))];
  const { def, reach, sharpness } = kernel;
  const distance = isFar ? '_far' : '';
  if (space === 'linear' && sharpness) {
    return filtered(picture, to, space, {
      floats: ['shrink_light_inset', hasAlpha ? colours : 0, sharpness, block, edges],
      bytes: [`shrink_light${distance}_bytes`, sharpness, edges],
      sixteenths: isFar ? undefined : ['shrink_light_sixteenths', sharpness, edges],
    });
  }
  return filtered(picture, to, space, {
    floats: ['shrink_inset', draft.use(def), reach, block, edges],
    bytes:
      space === 'srgb' && (isFar || reach <= WIDEST_FIXED)
        ? [`shrink${distance}_bytes`, draft.use(def), reach, edges]
        : undefined,
  });
}

function enlarged(picture: Picture, to: Frame, { def, reach }: Kernel, space: Space): Picture {
  const settings = [picture.draft.use(def), reach];
  if (space === 'linear') return filtered(picture, to, space, { floats: ['enlarge_light', ...settings] });
  return filtered(picture, to, space, { floats: ['enlarge', ...settings], bytes: ['enlarge_bytes', ...settings] });
}

/** `shown` is how much of the result will be computed. `insets` come only with a filtered shrink of both sides. */
export function resample(picture: Picture, size: Size, options: Resampling, shown = size, insets?: Insets): Picture {
  const { width, height } = picture.frame;
  const shrinks = size.width < width || size.height < height;
  const { kernel = 'lanczos3', linear = shrinks } = options;
  if (size.width === width && size.height === height) return picture;
  if (Math.max(width, height) > LONGEST_SOURCE) {
    throw new AmbrotypeError(
      'limit',
      `cannot resize ${width} x ${height} pixels: the limit is ${LONGEST_SOURCE} a side`,
    );
  }
  if (kernel === 'nearest') {
    const to = newFrame(picture, size, shrinks ? SHRUNK_SIDE : ENLARGED_SIDE, shown);
    return picture.move((f) => picture.draft.call('resize.resize_nearest', f, ...sizesOf(picture, to)), to);
  }

  // If one side shrinks and the other grows, shrinking first keeps the picture between them small.
  const space = linear ? 'linear' : 'srgb';
  const least = { width: Math.min(size.width, width), height: Math.min(size.height, height) };
  return picture.sparingAlpha((source) => {
    const small = shrunk(source, least, KERNELS[kernel], space, insets);
    if (size.width === least.width && size.height === least.height) return small;
    return enlarged(small, newFrame(picture, size, ENLARGED_SIDE, shown), KERNELS[kernel], space);
  });
}
