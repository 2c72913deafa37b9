// Colours as callers give them, for backgrounds and tints.

import { badArgument } from '../errors.js';
import { type Rule, isObject } from '../options.js';
import { colourIn } from './colour-spaces.js';
import type { Code } from './draft.js';
import type { Picture } from './picture.js';
import { SHARE, real } from './quantity.js';

/** A name, a hex string as CSS has them, or channels from 0 to 255 with an alpha from 0 to 1. */
export type Colour =
  string | { readonly r?: number; readonly g?: number; readonly b?: number; readonly alpha?: number };

/** From 0 to 1. */
export interface Rgba {
  readonly rgb: readonly number[];
  readonly alpha: number;
}

const NAMED = new Map([
  ['transparent', '#0000'],
  ['black', '#000'],
  ['white', '#fff'],
  ['grey', '#808080'],
  ['gray', '#808080'],
  ['red', '#f00'],
  ['green', '#008000'],
  ['blue', '#00f'],
  ['yellow', '#ff0'],
  ['cyan', '#0ff'],
  ['magenta', '#f0f'],
]);
const CHANNEL = real('channel', 0, 255);
const HEX = /^#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/;

function fromText(text: string): Rgba | undefined {
  const digits = HEX.exec(NAMED.get(text) ?? text)?.[1];
  if (!digits) return undefined;
  const pairs = (digits.length <= 4 ? digits.replace(/./g, '$&$&') : digits).match(/../g) ?? [];
  const values = pairs.map((pair) => parseInt(pair, 16) / 255);
  return { rgb: values.slice(0, 3), alpha: values.at(3) ?? 1 };
}

function parse(colour: unknown): Rgba | undefined {
  if (typeof colour === 'string') return fromText(colour.trim().toLowerCase());
  if (!isObject(colour)) return undefined;
  const { r = 0, g = 0, b = 0, alpha = 1, ...others } = colour;
  if (Object.keys(others).length > 0 || ![r, g, b].every(CHANNEL.accepts) || !SHARE.accepts(alpha)) return undefined;
  return { rgb: [r, g, b].map((value) => (value as number) / 255), alpha: alpha as number };
}

export const COLOUR: Rule = {
  wanted: `a colour: '#rrggbb', { r, g, b, alpha } or one of ${[...NAMED.keys()].join(', ')}`,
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

/** A stage that is this colour of sRGB everywhere. */
export function flat({ draft }: Picture, rgb: readonly number[]): Code {
  return draft.call('pixels.flat', ...draft.params(SHARE, colourIn(draft.gamut, rgb)));
}
