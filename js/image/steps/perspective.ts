// Takes four points of the picture to four points of the result.

import { AmbrotypeError } from '../../errors.js';
import { type Rule, checkOptions } from '../../options.js';
import { ableToShow, toRgba } from '../colours.js';
import { SIDE, newFrame } from '../frames.js';
import { type Mapping, type Point, composed, inverted, scaling } from '../mapping.js';
import { applied } from '../matrices.js';
import type { Picture, Size } from '../picture.js';
import { listOf } from '../quantity.js';
import type { Step } from '../step.js';
import { DISTANCE, PROJECTIVE, ROTATE_RULES, type RotateOptions, prefiltered, sampled } from './warp.js';

/** Top left, top right, bottom right and bottom left, each `[x, y]`. */
export type Corners = readonly (readonly number[])[];

export interface PerspectiveOptions extends RotateOptions {
  /** In the picture. By default, its own corners. */
  readonly from?: Corners;
  /** In the result. By default, its own corners. */
  readonly to?: Corners;
  readonly width?: number;
  readonly height?: number;
}

function edgeOf(corners: Corners, index: number): Point {
  const [start, end] = [corners[index % 4], corners[(index + 1) % 4]];
  return [end[0] - start[0], end[1] - start[1]];
}

const cross = (a: Point, b: Point): number => a[0] * b[1] - a[1] * b[0];
const lengthOf = (corners: Corners, index: number): number => Math.hypot(...edgeOf(corners, index));

function isConvex(corners: Corners): boolean {
  const turns = corners.map((_, index) => cross(edgeOf(corners, index), edgeOf(corners, index + 1)));
  return turns.every((turn) => turn * turns[0] > 0);
}

const CORNERS: Rule = {
  wanted: 'four points of [x, y], in order round a convex shape',
  accepts: (value) => listOf(listOf(DISTANCE, [2]), [4]).accepts(value) && isConvex(value as Corners),
};
const RULES = { ...ROTATE_RULES, from: CORNERS, to: CORNERS, width: SIDE, height: SIDE };

function cornersOf({ width, height }: Size): Corners {
  return [
    [0, 0],
    [width, 0],
    [width, height],
    [0, height],
  ];
}

/** From the unit square (Heckbert, 1989). Its depth is above 0 all over the square. */
function ontoCorners(corners: Corners): Mapping {
  const [top, right, bottom] = [0, 1, 2].map((index) => edgeOf(corners, index));
  const skew: Point = [top[0] + bottom[0], top[1] + bottom[1]];
  const [across, down] = [cross(skew, bottom) / cross(right, bottom), cross(skew, right) / cross(right, bottom)];
  const row = (axis: number): Mapping[number] => [
    corners[1][axis] * (1 + across) - corners[0][axis],
    corners[3][axis] * (1 + down) - corners[0][axis],
    corners[0][axis],
  ];
  return [row(0), row(1), [across, down, 1]];
}

/** With `to`, just enough to hold it. Else the longer of each two opposite edges, so that no detail is lost. */
function naturalSize(from: Corners, to: Corners | undefined): number[] {
  const sideAlong = (axis: number): number =>
    to
      ? Math.ceil(Math.max(...to.map((point) => point[axis])))
      : Math.round(Math.max(lengthOf(from, axis), lengthOf(from, axis + 2)));
  return [0, 1].map((axis) => Math.max(sideAlong(axis), 1));
}

function sizeOf(from: Corners, { to, width, height }: PerspectiveOptions): Size {
  const [across, down] = naturalSize(from, to);
  const following = (side: number, given: number | undefined, natural: number): number =>
    to || given === undefined ? side : Math.max(Math.round((side * given) / natural), 1);
  return { width: width ?? following(across, height, down), height: height ?? following(down, width, across) };
}

/** The most that a step along each of the picture's axes is stretched by, at any corner. */
function greatestScales(toResult: Mapping, from: Corners): number[] {
  const scaleAt = ([x, y]: readonly number[], axis: number): number => {
    const [u, v, depth] = applied(toResult, [x, y, 1]);
    const slope = (row: number, value: number): number => toResult[row][axis] - (value / depth) * toResult[2][axis];
    return Math.hypot(slope(0, u), slope(1, v)) / depth;
  };
  return [0, 1].map((axis) => Math.max(...from.map((corner) => scaleAt(corner, axis))));
}

export function perspective(given: PerspectiveOptions): Step {
  checkOptions(given, RULES);
  if (!given.from && !given.to) throw new AmbrotypeError('argument', "perspective needs 'from', 'to' or both");
  const options = { ...given, from: structuredClone(given.from), to: structuredClone(given.to) };
  const { interpolator = 'bicubic' } = options;
  const background = toRgba(options.background);

  const step = (original: Picture): Picture => {
    const { width, height } = original.frame;
    const from = options.from ?? cornersOf(original.frame);
    const frame = newFrame(original, sizeOf(from, options));
    const toOriginal = composed(ontoCorners(from), inverted(ontoCorners(options.to ?? cornersOf(frame))));
    if (!toOriginal.flat().every(PROJECTIVE.accepts)) {
      throw new AmbrotypeError('argument', "perspective's points flatten the picture to nothing");
    }
    const scales = greatestScales(inverted(toOriginal), from);
    const picture = ableToShow(interpolator === 'nearest' ? original : prefiltered(original, scales), background);
    const mapping = composed(scaling([picture.frame.width / width, picture.frame.height / height]), toOriginal);
    return sampled(picture, frame, { interpolator, background, mapping, hasDepth: true });
  };
  return Object.assign((picture: Picture) => picture.sparingAlpha(step), { reshapes: true });
}
