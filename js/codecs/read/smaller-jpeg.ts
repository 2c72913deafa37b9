// libjpeg can give one pixel for each block of 2, 4 or 8 a side, in far less time. This gets that out of sharp.

import type { Metadata } from 'sharp';
import { viewOf } from '../bytes.js';
import { ORIENTATIONS, type Placed, turned } from '../orientations.js';
import type { EncodedFile, SizeHint } from './opened.js';

export interface SmallerJpeg extends Placed {
  /** The file to decode, and to resize to this size. */
  bytes(): Uint8Array;
}

const BLOCKS = [8, 4, 2];
/** libjpeg's limit. */
const LONGEST_SIDE = 65500;

/**
 * libvips drops the columns and rows that do not fill a block. But a JPEG holds whole blocks, which most encoders fill by
 * repeating its edge. So the header is made to claim them, and the insets say where the picture really ends.
 */
function withWholeBlocks({ bytes, header: { sizeOffset = 0 } }: EncodedFile, sides: readonly number[]): Uint8Array {
  const [width, height] = sides;
  const stated = viewOf(bytes);
  if (stated.getUint16(sizeOffset) === height && stated.getUint16(sizeOffset + 2) === width) return bytes;
  const copy = new Uint8Array(bytes);
  viewOf(copy).setUint16(sizeOffset, height);
  viewOf(copy).setUint16(sizeOffset + 2, width);
  return copy;
}

/** The smallest upright size that the hint allows, if there is one below the whole. */
export function smallerJpeg(file: EncodedFile, metadata: Metadata, hint?: SizeHint): SmallerJpeg | undefined {
  if (!hint || file.header.sizeOffset === undefined) return undefined;
  const stored = [metadata.width, metadata.height];
  for (const block of BLOCKS) {
    const padded = stored.map((side) => block * Math.ceil(side / block));
    if (Math.max(...padded) > LONGEST_SIDE) continue;
    // sharp uses blocks only for a shrink of at least one more, and does the rest with its Lanczos.
    const [width, height] = padded.map((side) => Math.floor(side / (block + 1)));
    const [right, bottom] = [width, height].map((side, axis) => side * (1 - stored[axis] / padded[axis]));
    const turns = ORIENTATIONS.at((metadata.orientation ?? 1) - 1) ?? [];
    const upright = turned({ width, height, insets: [0, 0, right, bottom] }, turns);
    if (upright.width >= hint.atLeastWidth && upright.height >= hint.atLeastHeight) {
      return { ...upright, bytes: () => withWholeBlocks(file, padded) };
    }
  }
  return undefined;
}
