// Moves and resizes a crop. Lengths are fractions of the picture, and so a `shape` is a ratio of two of those.

import type { Rectangle } from 'ambrotype';
import { clamp } from '../../shared/clamp.js';
import { type Framing, type Size, turnedSize } from './framing.js';

/** Which way each of its edges faces: -1 for left or top, and 1 for right or bottom. */
export interface Corner {
  readonly x: -1 | 1;
  readonly y: -1 | 1;
}

const LEAST_SIDE = 0.02;

export function shapeOf(photo: Size, framing: Framing): number | undefined {
  const { width, height } = turnedSize(photo, framing);
  return framing.aspect && (framing.aspect * height) / width;
}

export function moved(crop: Rectangle, across: number, down: number): Rectangle {
  return {
    ...crop,
    left: clamp(crop.left + across, 0, 1 - crop.width),
    top: clamp(crop.top + down, 0, 1 - crop.height),
  };
}

/** A crop of this shape, as near to the same area and centre as it can be. */
export function reshaped(crop: Rectangle, shape: number): Rectangle {
  const width = Math.min(Math.sqrt(crop.width * crop.height * shape), shape, 1);
  const height = Math.min(width / shape, 1);
  return moved({ ...crop, width, height }, (crop.width - width) / 2, (crop.height - height) / 2);
}

/** Moves one corner, while the opposite one stays. */
export function resized(crop: Rectangle, corner: Corner, across: number, down: number, shape?: number): Rectangle {
  const fixedX = corner.x > 0 ? crop.left : crop.left + crop.width;
  const fixedY = corner.y > 0 ? crop.top : crop.top + crop.height;
  const widest = corner.x > 0 ? 1 - fixedX : fixedX;
  const tallest = corner.y > 0 ? 1 - fixedY : fixedY;
  let width = clamp(crop.width + corner.x * across, LEAST_SIDE, widest);
  let height = clamp(crop.height + corner.y * down, LEAST_SIDE, tallest);
  if (shape) {
    const wanted = Math.abs(across) >= Math.abs(down * shape) ? width : height * shape;
    width = Math.min(wanted, widest, tallest * shape);
    height = width / shape;
  }
  return { left: corner.x > 0 ? fixedX : fixedX - width, top: corner.y > 0 ? fixedY : fixedY - height, width, height };
}
