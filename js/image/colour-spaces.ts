// Describes RGB colour spaces, as the curves and the matrix that take their values to linear sRGB.

import { AmbrotypeError } from '../errors.js';
import type { Gamut } from './gamut.js';
import { AXES, type Matrix, applied, inverse, product, transposed } from './matrices.js';

/** From a stored value to light: a table over 0..1, or ICC's `v < d ? c v + f : (a v + b)^g + e`, from `g` to `f`. */
export type Curve = { readonly table: Float32Array } | { readonly terms: readonly number[] };

export interface ColourSpace {
  /** One for all channels, or one for each. */
  readonly curves: readonly Curve[];
  /** None if the primaries are those of sRGB. */
  readonly matrix?: Matrix;
  /** Whether the curves give CIE lightness, over 0..1, in place of light. */
  readonly givesLightness?: boolean;
  /** Whether black is at 16 and white at 235, of 255. */
  readonly isVideoRange?: boolean;
}

/** The numbers of ITU-T H.273. */
export interface CodePoints {
  readonly primaries: number;
  readonly transfer: number;
  readonly isVideoRange?: boolean;
}

export function powerCurve(gamma: number): Curve {
  return { terms: [gamma, 1, 0, gamma === 1 ? 1 : 0, 0, 0, 0] };
}

export const SRGB_TERMS = [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045, 0, 0];
export const SRGB_CURVE: Curve = { terms: SRGB_TERMS };

export const LIGHTNESS_CURVE: Curve = { terms: [3, 1 / 1.16, 0.16 / 1.16, 2700 / 24389, 0.08, 0, 0] };

// Chromaticities, as x and y: of white, and then of red, green and blue.
const D65 = [0.3127, 0.329];
const D50 = [0.3457, 0.3585];
const ILLUMINANT_C = [0.31, 0.316];
const P3 = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06];
const SRGB = [...D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06];
const NTSC = [...D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07];
const UNSPECIFIED = 2;

const PRIMARIES: Partial<Record<number, readonly number[]>> = {
  0: SRGB,
  1: SRGB,
  [UNSPECIFIED]: SRGB,
  4: [...ILLUMINANT_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08],
  5: [...D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06],
  6: NTSC,
  7: NTSC,
  8: [...ILLUMINANT_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049],
  9: [...D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046],
  11: [0.314, 0.351, ...P3],
  12: [...D65, ...P3],
  22: [...D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077],
};
/** sRGB's own, none, and the curves of video cameras, whose pictures are made to be seen on a screen like sRGB's. */
const SRGB_TRANSFERS = [13, 0, UNSPECIFIED, 1, 6, 7, 14, 15];
const GAMMAS: Partial<Record<number, number>> = { 4: 2.2, 5: 2.8, 8: 1 };
const HDR_TRANSFERS: Partial<Record<number, string>> = { 16: 'PQ', 18: 'HLG' };

/** From XYZ to the responses in which one white is adapted to another. */
const BRADFORD = [
  [0.8951, 0.2664, -0.1614],
  [-0.7502, 1.7135, 0.0367],
  [0.0389, -0.0685, 1.0296],
];
/** Files round sRGB's own primaries to about four places. */
const ROUNDING = 0.002;
/** How far below 0 a primary may lie in sRGB, and not be seen to lie outside it. */
const NEARLY_INSIDE = 0.01;

function withScaledColumns(matrix: Matrix, factors: readonly number[]): Matrix {
  return matrix.map((row) => row.map((value, column) => value * factors[column]));
}

function xyzAt(points: readonly number[], index: number): number[] {
  const [x, y] = points.slice(2 * index);
  return [x, y, 1 - x - y];
}

function whiteOf(points: readonly number[]): number[] {
  return xyzAt(points, 0).map((value) => value / points[1]);
}

function adaptationToD50(white: readonly number[]): Matrix {
  const [from, to] = [white, D50].map((each) => applied(BRADFORD, whiteOf(each)));
  const gains = AXES.map((axis) => to[axis] / from[axis]);
  return product(withScaledColumns(inverse(BRADFORD), gains), BRADFORD);
}

/** To XYZ under D50, as profiles have it. */
function toXyz(points: readonly number[]): Matrix {
  const primaries = transposed([1, 2, 3].map((index) => xyzAt(points, index)));
  const own = withScaledColumns(primaries, applied(inverse(primaries), whiteOf(points)));
  return product(adaptationToD50(points), own);
}

/** Gives none for one that changes nothing, or that comes from primaries that span no colours. */
function ifNeeded(matrix: Matrix): Matrix | undefined {
  const changes = matrix.flatMap((values, row) =>
    values.map((value, column) => Math.abs(row === column ? value - 1 : value)),
  );
  const largest = Math.max(...changes);
  const ABSURD = 1000;
  return largest > ROUNDING && largest < ABSURD ? matrix : undefined;
}

function toSrgb(xyz: Matrix): Matrix | undefined {
  return ifNeeded(product(inverse(toXyz(SRGB)), xyz));
}

/** Takes x and y of white, red, green and blue. */
export function fromChromaticities(points: readonly number[]): Matrix | undefined {
  return toSrgb(toXyz(points));
}

/** Takes XYZ of red, green and blue. */
export function fromD50Colorants(colorants: Matrix): Matrix | undefined {
  return toSrgb(transposed(colorants));
}

const P3_TO_XYZ = toXyz([...D65, ...P3]);
const SRGB_TO_P3 = product(inverse(P3_TO_XYZ), toXyz(SRGB));
export const P3_COLORANTS = transposed(P3_TO_XYZ);
export const D65_TO_D50 = adaptationToD50(D65);

export const LINEAR_SRGB: ColourSpace = { curves: [powerCurve(1)] };

export const ADOBE_RGB: ColourSpace = {
  curves: [powerCurve(563 / 256)],
  matrix: fromChromaticities([...D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06]),
};

export function refuseHdr(name: string, points: CodePoints | undefined): void {
  const curve = points && HDR_TRANSFERS[points.transfer];
  if (curve) throw new AmbrotypeError('format', `${name} is HDR (${curve}), which cannot be read: export it as SDR`);
}

export function spaceOfCodePoints(name: string, points: CodePoints): ColourSpace {
  refuseHdr(name, points);
  const { primaries, transfer, isVideoRange } = points;
  const chromaticities = PRIMARIES[primaries];
  const gamma = GAMMAS[transfer];
  if (!chromaticities || !(gamma ?? SRGB_TRANSFERS.includes(transfer))) {
    const space = `the primaries ${primaries} and the transfer curve ${transfer} of H.273`;
    throw new AmbrotypeError('format', `${name} is in a colour space that cannot be read: ${space}`);
  }
  return { curves: [gamma ? powerCurve(gamma) : SRGB_CURVE], matrix: fromChromaticities(chromaticities), isVideoRange };
}

const CANVAS_SPACES = new Map<unknown, CodePoints>([
  ['srgb', { primaries: 1, transfer: 13 }],
  ['srgb-linear', { primaries: 1, transfer: 8 }],
  ['display-p3', { primaries: 12, transfer: 13 }],
  ['display-p3-linear', { primaries: 12, transfer: 8 }],
]);

/** Takes the `colorSpace` of an `ImageData`. */
export function spaceNamed(colorSpace: string): ColourSpace {
  const points = CANVAS_SPACES.get(colorSpace);
  if (points) return spaceOfCodePoints('the image', points);
  const known = [...CANVAS_SPACES.keys()].join(', ');
  throw new AmbrotypeError('unsupported', `the image's colorSpace is '${colorSpace}', but must be one of ${known}`);
}

/** From the light of the space's primaries to that of the gamut's, if they differ. */
export function matrixInto(gamut: Gamut, { matrix }: ColourSpace): Matrix | undefined {
  if (gamut === 'srgb') return matrix;
  return matrix ? ifNeeded(product(SRGB_TO_P3, matrix)) : SRGB_TO_P3;
}

export function hasSrgbCurve({ curves, isVideoRange }: ColourSpace): boolean {
  return curves.every((curve) => curve === SRGB_CURVE) && !isVideoRange;
}

export function isSrgb(space: ColourSpace): boolean {
  return hasSrgbCurve(space) && !space.matrix;
}

/** Whether it has colours that sRGB cannot show. */
export function isWide({ matrix = [] }: ColourSpace): boolean {
  return matrix.flat().some((value) => value < -NEARLY_INSIDE);
}

export function srgbToLight(value: number): number {
  const [gamma, a, b, slope, knee] = SRGB_TERMS;
  return value < knee ? slope * value : (a * value + b) ** gamma;
}

function lightToSrgb(light: number): number {
  const [gamma, a, b, slope, knee] = SRGB_TERMS;
  return light < slope * knee ? light / slope : (light ** (1 / gamma) - b) / a;
}

/** The values that show a colour of sRGB in the gamut, unclipped. Grey has the same in both. */
export function colourIn(gamut: Gamut, rgb: readonly number[]): readonly number[] {
  if (gamut === 'srgb' || rgb.every((value) => value === rgb[0])) return rgb;
  return applied(SRGB_TO_P3, rgb.map(srgbToLight)).map(lightToSrgb);
}
