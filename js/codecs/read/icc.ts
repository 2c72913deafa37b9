// Reads the ICC profiles that are made of curves and a matrix, for pictures that decoders do not convert.

import {
  type CodePoints,
  type ColourSpace,
  type Curve,
  SRGB_CURVE,
  SRGB_TERMS,
  fromD50Colorants,
  powerCurve,
  srgbToLight,
} from '../../image/colour-spaces.js';
import { textAt, viewOf } from '../bytes.js';

const TAG_TABLE = 128;
/** A tag's type, and four spare bytes. */
const TYPE_BYTES = 8;
/** libvips gives the gamma of 2.4 as 2.40004. */
const SRGB_TERM_TOLERANCE = 1e-4;
/** A shorter table cuts the corners of its curve. */
const LEAST_SRGB_ENTRIES = 256;

function tagOf(profile: Uint8Array, name: string): Uint8Array | undefined {
  if (profile.length < TAG_TABLE + 4) return undefined;
  const view = viewOf(profile);
  const end = Math.min(TAG_TABLE + 4 + 12 * view.getUint32(TAG_TABLE), profile.length - 11);
  for (let at = TAG_TABLE + 4; at < end; at += 12) {
    if (textAt(profile, at, 4) === name)
      return profile.subarray(view.getUint32(at + 4)).subarray(0, view.getUint32(at + 8));
  }
  return undefined;
}

function fixedPoints(tag: Uint8Array, start: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => viewOf(tag).getInt32(start + 4 * index) / 65536);
}

function sampledCurve(tag: Uint8Array): Curve | undefined {
  const view = viewOf(tag);
  const length = view.getUint32(TYPE_BYTES);
  if (12 + 2 * length > tag.length) return undefined;
  if (length < 2) return powerCurve(length === 0 ? 1 : view.getUint16(12) / 256);
  return { table: Float32Array.from({ length }, (_, index) => view.getUint16(12 + 2 * index) / 65535) };
}

/** A profile can only round sRGB's terms, and converting by those would change each value a little. */
function curveWith(terms: readonly number[]): Curve {
  return terms.every((term, index) => Math.abs(term - SRGB_TERMS[index]) < SRGB_TERM_TOLERANCE)
    ? SRGB_CURVE
    : { terms };
}

/** Some cameras give sRGB's curve as a table. */
export function asSrgbIfAlike(curve: Curve): Curve {
  if (!('table' in curve) || curve.table.length < LEAST_SRGB_ENTRIES) return curve;
  const isAlike = (light: number, index: number): boolean =>
    Math.abs(light - srgbToLight(index / (curve.table.length - 1))) < SRGB_TERM_TOLERANCE;
  return curve.table.every(isAlike) ? SRGB_CURVE : curve;
}

function parametricCurve(tag: Uint8Array): Curve | undefined {
  const kind = viewOf(tag).getUint16(TYPE_BYTES);
  const count = [1, 3, 4, 5, 7].at(kind);
  if (!count) return undefined;
  const [gamma, a = 1, b = 0, c = 0, d = 0, e = 0, f = 0] = fixedPoints(tag, 12, count);
  // Kinds 1 and 2 are flat up to where the power starts, and kind 2 is lifted by `c`.
  return curveWith(kind === 1 || kind === 2 ? [gamma, a, b, 0, -b / a, c, c] : [gamma, a, b, c, d, e, f]);
}

function curveOf(profile: Uint8Array, name: string): Curve | undefined {
  const tag = tagOf(profile, name);
  const type = tag && textAt(tag, 0, 4);
  if (tag && type === 'curv') return sampledCurve(tag);
  return tag && type === 'para' ? parametricCurve(tag) : undefined;
}

function rgbSpace(profile: Uint8Array): ColourSpace | undefined {
  const curves = ['rTRC', 'gTRC', 'bTRC'].flatMap((name) => curveOf(profile, name) ?? []);
  const colorants = ['rXYZ', 'gXYZ', 'bXYZ'].flatMap((name) => tagOf(profile, name) ?? []);
  if (curves.length < 3 || colorants.length < 3) return undefined;
  return { curves, matrix: fromD50Colorants(colorants.map((tag) => fixedPoints(tag, TYPE_BYTES, 3))) };
}

export function isGreyProfile(profile: Uint8Array): boolean {
  return textAt(profile, 16, 4) === 'GRAY';
}

export function isRgbProfile(profile: Uint8Array): boolean {
  return textAt(profile, 16, 4) === 'RGB ';
}

/** As those of printers, scanners and some cameras are. */
export function isOfTables(profile: Uint8Array): boolean {
  return tagOf(profile, 'A2B0') !== undefined && spaceOfProfile(profile) === undefined;
}

/** A profile for HDR says so by these. */
export function codePointsOfProfile(profile: Uint8Array): CodePoints | undefined {
  const tag = tagOf(profile, 'cicp');
  return tag && { primaries: tag[TYPE_BYTES], transfer: tag[TYPE_BYTES + 1] };
}

/** Gives nothing for a profile that is damaged, or of another kind. */
export function spaceOfProfile(profile: Uint8Array): ColourSpace | undefined {
  const isLab = textAt(profile, 20, 4) === 'Lab ';
  try {
    if (!isGreyProfile(profile)) return isLab ? undefined : rgbSpace(profile);
    const curve = curveOf(profile, 'kTRC');
    return curve && { curves: [curve], givesLightness: isLab };
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
