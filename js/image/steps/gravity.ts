// Where a smaller rectangle goes in a larger one.

import { oneOf } from '../../options.js';
import type { Size } from '../picture.js';

/** The shares of the spare width and height that lie to the left and above. */
const SHARES = {
  centre: [0.5, 0.5],
  center: [0.5, 0.5],
  north: [0.5, 0],
  northeast: [1, 0],
  east: [1, 0.5],
  southeast: [1, 1],
  south: [0.5, 1],
  southwest: [0, 1],
  west: [0, 0.5],
  northwest: [0, 0],
  top: [0.5, 0],
  'right top': [1, 0],
  right: [1, 0.5],
  'right bottom': [1, 1],
  bottom: [0.5, 1],
  'left bottom': [0, 1],
  left: [0, 0.5],
  'left top': [0, 0],
};

export type Gravity = keyof typeof SHARES;
export const GRAVITY = oneOf(...Object.keys(SHARES));

export function place(
  inner: Size,
  outer: Size,
  gravity: Gravity,
  round: (offset: number) => number,
): { left: number; top: number } {
  const [across, down] = SHARES[gravity];
  return { left: round((outer.width - inner.width) * across), top: round((outer.height - inner.height) * down) };
}
