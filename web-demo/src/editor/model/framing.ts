// Which part of the photo is shown, and which way up.

import type { Rectangle } from 'ambrotype';
import { clamp } from '../../shared/clamp.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** These apply in the order written. */
export interface Framing {
  /** Clockwise, from 0 to 3. */
  readonly quarterTurns: number;
  readonly isMirrored: boolean;
  /** In degrees. The picture is then cut to the largest box of its own shape that has no empty corner. */
  readonly straighten: number;
  /** In fractions of that box. */
  readonly crop: Rectangle;
  /** The width over the height, in pixels, that the crop is held to. */
  readonly aspect?: number;
}

/** How far bicubic sampling looks past an edge. A picture is extended by this before it is straightened. */
export const SAMPLING_REACH = 2;

export const UNCROPPED: Rectangle = { left: 0, top: 0, width: 1, height: 1 };
export const WHOLE_FRAME: Framing = {
  quarterTurns: 0,
  isMirrored: false,
  straighten: 0,
  crop: UNCROPPED,
  aspect: undefined,
};

export function turnedSize({ width, height }: Size, { quarterTurns }: Framing): Size {
  return quarterTurns % 2 === 0 ? { width, height } : { width: height, height: width };
}

/** The box that holds a picture of this size once it is rotated. */
function boundsWhenRotated({ width, height }: Size, degrees: number): Size {
  const radians = (Math.abs(degrees) * Math.PI) / 180;
  const [along, across] = [Math.cos(radians), Math.sin(radians)];
  return { width: width * along + height * across, height: width * across + height * along };
}

export function scaleToFit(size: Size, box: Size): number {
  return Math.min(box.width / size.width, box.height / size.height);
}

/** No side becomes less than a pixel. */
export function scaledSize({ width, height }: Size, scale: number): Size {
  return { width: Math.max(Math.round(width * scale), 1), height: Math.max(Math.round(height * scale), 1) };
}

/** The size with the same shape and no side over `longestSide`. Nothing is enlarged. */
export function limitedSize(size: Size, longestSide: number): Size {
  return scaledSize(size, Math.min(longestSide / Math.max(size.width, size.height), 1));
}

/** What straightening gives, with the picture at its centre. */
function straightenedSize(turned: Size, straighten: number): Size {
  if (straighten === 0) return turned;
  const extended = { width: turned.width + 2 * SAMPLING_REACH, height: turned.height + 2 * SAMPLING_REACH };
  return scaledSize(boundsWhenRotated(extended, straighten), 1);
}

/** The crop in whole pixels of the straightened picture. */
export function cropInPixels(turned: Size, { straighten, crop }: Framing): Rectangle {
  const canvas = straightenedSize(turned, straighten);
  const kept = scaleToFit(boundsWhenRotated(turned, straighten), turned);
  const span = (start: number, length: number, side: number, room: number): [number, number] => {
    const pixels = Math.max(Math.round(length * side * kept), 1);
    return [clamp(Math.round(room / 2 + (start - 0.5) * side * kept), 0, room - pixels), pixels];
  };
  const [left, width] = span(crop.left, crop.width, turned.width, canvas.width);
  const [top, height] = span(crop.top, crop.height, turned.height, canvas.height);
  return { left, top, width, height };
}

export function framedSize(photo: Size, framing: Framing): Size {
  const { width, height } = cropInPixels(turnedSize(photo, framing), framing);
  return { width, height };
}

/** Takes a point of the photo to the framed picture, when that is made from a copy of the photo of the size `shrunk`. */
export function placementOf(photo: Size, framing: Framing, shrunk = photo): DOMMatrix {
  const turned = turnedSize(shrunk, framing);
  const canvas = straightenedSize(turned, framing.straighten);
  const { left, top } = cropInPixels(turned, framing);
  return new DOMMatrix()
    .translate(canvas.width / 2 - left, canvas.height / 2 - top)
    .rotate(framing.straighten)
    .scale(framing.isMirrored ? -1 : 1, 1)
    .rotate(90 * framing.quarterTurns)
    .scale(shrunk.width / photo.width, shrunk.height / photo.height)
    .translate(-photo.width / 2, -photo.height / 2);
}

/** Turns what is shown clockwise, crop and all. */
export function turnedRight(framing: Framing): Framing {
  const { quarterTurns, isMirrored, crop, aspect } = framing;
  return {
    ...framing,
    quarterTurns: (quarterTurns + (isMirrored ? 3 : 1)) % 4,
    crop: { left: 1 - crop.top - crop.height, top: crop.left, width: crop.height, height: crop.width },
    aspect: aspect && 1 / aspect,
  };
}

export function turnedLeft(framing: Framing): Framing {
  return turnedRight(turnedRight(turnedRight(framing)));
}

export function mirrored(framing: Framing): Framing {
  const { isMirrored, straighten, crop } = framing;
  const left = 1 - crop.left - crop.width;
  return { ...framing, isMirrored: !isMirrored, straighten: -straighten, crop: { ...crop, left } };
}
