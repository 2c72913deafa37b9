// The colours that a result can hold. Display P3 has sRGB's curve, so a chain works in either with the same steps.

import { oneOf } from '../options.js';
import { type ColourSpace, isWide } from './colour-spaces.js';

export type Gamut = 'srgb' | 'display-p3';

export interface ColourOptions {
  /** By default 'srgb'. 'same' is 'display-p3' for a source whose colours reach beyond sRGB, and else 'srgb'. */
  readonly colourspace?: Gamut | 'same';
}

export const COLOUR_RULES = { colourspace: oneOf('srgb', 'display-p3', 'same') };

/** `space` is the source's. */
export function gamutFor(wanted: Gamut | 'same', space: ColourSpace | undefined): Gamut {
  if (wanted !== 'same') return wanted;
  return space && isWide(space) ? 'display-p3' : 'srgb';
}
