// A source that is made from a size and a colour.

import type { BufferArgument } from '../buffers/forms.js';
import { DEFAULT_LIMIT_PIXELS } from '../codecs/read/opened.js';
import { AmbrotypeError } from '../errors.js';
import { checkOptions, isObject } from '../options.js';
import { COLOUR, type Colour, shownIn, toRgba } from './colours.js';
import { SIDE } from './frames.js';
import { check, real, whole } from './quantity.js';

export interface Creation {
  readonly create: {
    readonly width: number;
    readonly height: number;
    /** By default 3, or 4 if the colour is not opaque. */
    readonly channels?: 3 | 4;
    readonly background?: Colour;
  };
}

const NEARLY_IN_SRGB = real('value', -0.5 / 255, 1 + 0.5 / 255);
const RULES = { width: SIDE, height: SIDE, channels: whole('channels', 3, 4), background: COLOUR };

export function isCreation(source: unknown): source is Creation {
  return isObject(source) && 'create' in source;
}

/** One pixel of bytes, which stands at every place. A colour beyond sRGB is held in Display P3. */
export function created(creation: Creation, limitPixels = DEFAULT_LIMIT_PIXELS): BufferArgument {
  checkOptions(creation, { create: { wanted: 'an object', accepts: isObject } });
  checkOptions(creation.create, RULES);
  const { rgb, alpha } = toRgba(creation.create.background);
  const { width, height, channels = alpha < 1 ? 4 : 3 } = creation.create;
  check("create's width", width, SIDE);
  check("create's height", height, SIDE);
  if (width * height > limitPixels) {
    throw new AmbrotypeError('limit', `cannot create ${width} x ${height} pixels: the limit is ${limitPixels}`);
  }
  const colorSpace = rgb.every(NEARLY_IN_SRGB.accepts) ? 'srgb' : 'display-p3';
  const data = Uint8ClampedArray.from([...shownIn(colorSpace, rgb), alpha], (value) => Math.round(255 * value));
  const pixels = { data, shape: [width, height, channels], stride: [0, 0, 1], colorSpace };
  return pixels;
}
