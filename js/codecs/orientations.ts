// The eight ways that a picture can lie, and what they do to its sides.

import type { Insets, Size } from '../image/picture.js';

export type Turn = 'flip' | 'flop' | 'transpose';

/** What makes a picture upright, by EXIF tag from 1. */
export const ORIENTATIONS: readonly (readonly Turn[])[] = [
  [],
  ['flop'],
  ['flip', 'flop'],
  ['flip'],
  ['transpose'],
  ['transpose', 'flop'],
  ['transpose', 'flip', 'flop'],
  ['transpose', 'flip'],
];

/** A size, and where in it a picture lies. */
export interface Placed extends Size {
  readonly insets: Insets;
}

function turnedOnce({ width, height, insets: [left, top, right, bottom] }: Placed, turn: Turn): Placed {
  if (turn === 'flip') return { width, height, insets: [left, bottom, right, top] };
  if (turn === 'flop') return { width, height, insets: [right, top, left, bottom] };
  return { width: height, height: width, insets: [top, left, bottom, right] };
}

export function turned(placed: Placed, turns: readonly Turn[]): Placed {
  return turns.reduce(turnedOnce, placed);
}
