// Edits to a part of the photo. Places and lengths are in the upright photo's own pixels, so they stay on their subject
// however it is cropped or turned.

import { LOCAL_NEUTRAL, type LocalSliders } from './sliders.js';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Stroke {
  readonly radius: number;
  /** x and y by turns. A single point is a dab. */
  readonly path: readonly number[];
}

export interface MaskStroke extends Stroke {
  /** The share of the radius over which it fades. */
  readonly feather: number;
  readonly erases: boolean;
}

/** Whole behind `from`, and gone beyond `to`. */
export interface LinearMask {
  readonly kind: 'linear';
  readonly from: Point;
  readonly to: Point;
}

/** An ellipse, with its axes along the photo's. */
export interface RadialMask {
  readonly kind: 'radial';
  readonly centre: Point;
  readonly radii: Point;
  readonly feather: number;
  readonly isInverted: boolean;
}

export interface BrushMask {
  readonly kind: 'brush';
  readonly strokes: readonly MaskStroke[];
}

export type Gradient = LinearMask | RadialMask;
export type Mask = Gradient | BrushMask;

export interface LocalEdit {
  readonly id: string;
  readonly mask: Mask;
  readonly sliders: LocalSliders;
}

/** Each takes a byte for every pixel of an export. */
export const MOST_LOCALS = 12;
export const LEAST_RADIUS = 0.5;

export const distance = (from: Point, to: Point): number => Math.hypot(to.x - from.x, to.y - from.y);

export function pointsOf(path: readonly number[]): Point[] {
  return Array.from({ length: path.length / 2 }, (_, index) => ({ x: path[2 * index], y: path[2 * index + 1] }));
}

export function isNeutral({ sliders }: LocalEdit): boolean {
  return Object.entries(sliders).every(([name, value]) => value === LOCAL_NEUTRAL[name as keyof LocalSliders]);
}

/** A mask to start from. `at` gives the point of the photo that lies so far across and down what is shown. */
export function newMask(kind: Mask['kind'], at: (across: number, down: number) => Point): Mask {
  if (kind === 'brush') return { kind, strokes: [] };
  if (kind === 'linear') return { kind, from: at(0.5, 0.2), to: at(0.5, 0.6) };
  const centre = at(0.5, 0.5);
  const radius = Math.max(Math.min(distance(centre, at(0.85, 0.5)), distance(centre, at(0.5, 0.85))), LEAST_RADIUS);
  return { kind, centre, radii: { x: radius, y: radius }, feather: 0.5, isInverted: false };
}
