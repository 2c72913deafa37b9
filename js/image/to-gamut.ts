// The first step of a chain whose source is in another colour space.

import { type ColourSpace, type Curve, LIGHTNESS_CURVE, hasSrgbCurve, matrixInto } from './colour-spaces.js';
import { type Code, type Draft, tuple } from './draft.js';
import type { Picture } from './picture.js';
import type { PixelType } from './planes.js';
import { real } from './quantity.js';

const TERM = real('term', -1e9, 1e9);
/** As shares of white. Deeper samples have the levels of bytes, with zeros appended. */
const VIDEO_LEVELS = { u8: [16 / 255, 235 / 255], u16: [4096 / 65535, 60160 / 65535], f32: [0, 1] };

function lightOf(draft: Draft, values: Code, curve: Curve): Code {
  if ('terms' in curve) return draft.call('profile.parametric_curve', values, ...draft.params(TERM, curve.terms));
  const size = draft.name('size');
  return draft.call('profile.sampled_curve', values, draft.input('curve', curve.table, 'f32', [size]), size);
}

function linearized(draft: Draft, stored: Code, space: ColourSpace, type: PixelType): Code {
  const { curves, isVideoRange, givesLightness } = space;
  const values = isVideoRange ? draft.call('profile.full_range', stored, ...VIDEO_LEVELS[type]) : stored;
  const lights = curves.map((curve) => lightOf(draft, values, curve));
  const joined = lights.length === 1 ? lights[0] : draft.call('profile.by_channel', ...lights);
  return givesLightness ? lightOf(draft, joined, LIGHTNESS_CURVE) : joined;
}

/** Colours that the draft's gamut cannot show are clipped, unless the source holds floats. */
export function toGamut(picture: Picture, space: ColourSpace, type: PixelType): Picture {
  const { draft } = picture;
  const { curves } = space;
  const matrix = picture.isGrey ? undefined : matrixInto(draft.gamut, space);
  if (!matrix && hasSrgbCurve(space)) return picture;
  const light = (stored: Code): Code => linearized(draft, stored, space, type);
  const mapped = (transform: (stored: Code) => Code): Picture =>
    curves.length > 1 ? picture.mapChannels('srgb', transform) : picture.mapValues('srgb', transform);
  // Without a matrix, bytes need only a table.
  if (!matrix) return mapped((stored) => draft.call('colour.to_srgb', light(stored)));
  const rows = matrix.map((row) => tuple(draft.params(TERM, row)));
  const mixed = draft.call('grade.recombine', mapped(light).colour(), ...rows);
  return picture.withColour(type === 'f32' ? mixed : draft.call('pixels.clipped', mixed), 'linear');
}
