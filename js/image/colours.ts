// Colours as callers give them, for backgrounds and tints.

import { badArgument } from '../errors.js';
import { toRgb } from '../libraries/culori.js';
import { type Rule, isObject } from '../options.js';
import { colourIn, srgbToLight } from './colour-spaces.js';
import type { Code } from './draft.js';
import type { Gamut } from './gamut.js';
import type { Picture } from './picture.js';
import { COEFFICIENT, SHARE, real } from './quantity.js';

/** Any colour of CSS, or channels from 0 to 255 with an alpha from 0 to 1. */
export type Colour =
  string | { readonly r?: number; readonly g?: number; readonly b?: number; readonly alpha?: number };

/** In sRGB, from 0 to 1. A colour that sRGB cannot show lies beyond. */
export interface Rgba {
  readonly rgb: readonly number[];
  readonly alpha: number;
}

const CHANNEL = real('channel', 0, 255);
/** The library takes hex digits with no '#' too, and so a word such as 'fade'. */
const BARE_HEX = /^[\da-f]+$/;
const LONGEST_TEXT = 200;
const BLACK = { r: 0, g: 0, b: 0, alpha: 1 };
/** CSS clips these functions to sRGB at once. */
const WITHIN_SRGB = /^(rgb|hsl|hwb)/;

const clipped = (value: number): number => Math.min(Math.max(value, 0), 1);
/** Below 0, CSS mirrors the curve of sRGB, where ours goes straight on. */
const straightened = (value: number): number => (value < 0 ? -12.92 * srgbToLight(-value) : value);

function fromText(text: string): Rgba | undefined {
  const parsed = text.length > LONGEST_TEXT || BARE_HEX.test(text) ? undefined : toRgb(text);
  if (!parsed) return undefined;
  // CSS's `none` leaves a channel out.
  const { r, g, b, alpha } = { ...BLACK, ...parsed };
  const rgb = [r, g, b].map(WITHIN_SRGB.test(text) ? clipped : straightened);
  return [r, g, b].every(COEFFICIENT.accepts) ? { rgb, alpha } : undefined;
}

function parse(colour: unknown): Rgba | undefined {
  if (typeof colour === 'string') return fromText(colour.trim().toLowerCase());
  if (!isObject(colour)) return undefined;
  const { r = 0, g = 0, b = 0, alpha = 1, ...others } = colour;
  if (Object.keys(others).length > 0 || ![r, g, b].every(CHANNEL.accepts) || !SHARE.accepts(alpha)) return undefined;
  return { rgb: [r, g, b].map((value) => (value as number) / 255), alpha: alpha as number };
}

export const COLOUR: Rule = {
  wanted: "a colour: one of CSS, such as 'teal', '#rrggbb' or 'hsl(20 80% 50%)', or { r, g, b, alpha }",
  accepts: (value) => parse(value) !== undefined,
};

export function toRgba(colour: Colour = 'black'): Rgba {
  const rgba = parse(colour);
  if (!rgba) throw badArgument('the colour', COLOUR.wanted, colour);
  return rgba;
}

/** The picture, with the channels that it needs to show this colour too. */
export function ableToShow(picture: Picture, { rgb, alpha }: Rgba): Picture {
  const coloured = rgb.every((value) => value === rgb[0]) ? picture : picture.asRgb();
  return alpha < 1 && !picture.hasAlpha ? coloured.withAlpha(coloured.alpha()) : coloured;
}

/** From 0 to 1. */
export function shownIn(gamut: Gamut, rgb: readonly number[]): number[] {
  return colourIn(gamut, rgb).map(clipped);
}

/** A stage that is this colour of sRGB everywhere. */
export function flat({ draft }: Picture, rgb: readonly number[]): Code {
  return draft.call('pixels.flat', ...draft.params(SHARE, shownIn(draft.gamut, rgb)));
}

/** The colour as `Picture.weighted` would hold it, with white at 1. */
export function weightedColour(picture: Picture, { rgb, alpha }: Rgba): Code {
  const { draft, colours } = picture;
  const straight = draft.call('pixels.with_alpha', flat(picture, rgb), flat(picture, [alpha, alpha, alpha]), colours);
  return draft.call('pixels.premultiplied', straight, colours, 1);
}
