// Where a smaller rectangle goes in a larger one.

import { type Rule, isIntegerIn, isObject, oneOf } from '../../options.js';
import type { Size } from '../picture.js';
import { SHARE } from '../quantity.js';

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

/** By the numbers of `sharp.gravity` and `sharp.strategy`. */
const NUMBERED = [
  'centre',
  'north',
  'east',
  'south',
  'west',
  'northeast',
  'southeast',
  'southwest',
  'northwest',
] as const;
const STRATEGIES = new Map<unknown, Strategy>([
  ['entropy', 'entropy'],
  ['attention', 'attention'],
  [16, 'entropy'],
  [17, 'attention'],
]);

export type Gravity = keyof typeof SHARES | number;
export type Strategy = 'entropy' | 'attention';

/** Shares of the width and the height, from the top left corner. */
export interface FocalPoint {
  readonly x: number;
  readonly y: number;
}

export type Position = Gravity | Strategy | FocalPoint;

export interface Corner {
  readonly left: number;
  readonly top: number;
}

const NAME = oneOf(...Object.keys(SHARES));
export const GRAVITY: Rule = {
  wanted: NAME.wanted,
  accepts: (value) => NAME.accepts(value) || isIntegerIn(value, 0, NUMBERED.length - 1),
};
export const POSITION: Rule = {
  wanted: `${GRAVITY.wanted} or 'entropy' or 'attention', or a focal point { x, y } with each from 0 to 1`,
  accepts: (value) =>
    isObject(value)
      ? Object.keys(value).length === 2 && SHARE.accepts(value.x) && SHARE.accepts(value.y)
      : GRAVITY.accepts(value) || STRATEGIES.has(value),
};

export const isGravity = (position: Position): position is Gravity => GRAVITY.accepts(position);
export const strategyOf = (position: Position): Strategy | undefined => STRATEGIES.get(position);

export function place(inner: Size, outer: Size, gravity: Gravity, round: (offset: number) => number): Corner {
  const [across, down] = SHARES[typeof gravity === 'number' ? NUMBERED[gravity] : gravity];
  return { left: round((outer.width - inner.width) * across), top: round((outer.height - inner.height) * down) };
}

/** With its centre as near to the point as it can be. */
export function around({ x, y }: FocalPoint, inner: Size, outer: Size): Corner {
  const start = (share: number, side: keyof Size): number =>
    Math.min(Math.max(Math.round(share * outer[side] - inner[side] / 2), 0), outer[side] - inner[side]);
  return { left: start(x, 'width'), top: start(y, 'height') };
}
