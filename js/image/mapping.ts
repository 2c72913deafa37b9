// Maps between the points of two pictures, which are counted in pixels from the top left corner.

import { inverse, product } from './matrices.js';

export type Point = readonly [x: number, y: number];
export type Row = readonly [across: number, down: number, shift: number];

/** Takes (x, y) to what the first two rows make of (x, y, 1), each divided by what the third does. */
export type Mapping = readonly [Row, Row, Row];

export function scaling([across, down]: Point, [left, top]: Point = [0, 0]): Mapping {
  return [
    [across, 0, left],
    [0, down, top],
    [0, 0, 1],
  ];
}

export const IDENTITY = scaling([1, 1]);
export const TRANSPOSITION: Mapping = [IDENTITY[1], IDENTITY[0], IDENTITY[2]];

/** `inner`, and then `outer`. */
export function composed(outer: Mapping, inner: Mapping): Mapping {
  return product(outer, inner) as Mapping;
}

export function inverted(mapping: Mapping): Mapping {
  return inverse(mapping) as Mapping;
}
