// libjpeg can give one pixel for each block of 2, 4 or 8 a side, in far less time.

import { viewOf } from '../bytes.js';
import { ORIENTATIONS, type Placed, turned } from '../orientations.js';
import type { EncodedFile, SizeHint } from './opened.js';

/** Upright. */
export interface SmallerJpeg extends Placed {
  /** The file to decode at this size. */
  bytes(): Uint8Array;
}

export interface JpegDecoder {
  /** The EXIF orientation that it applies. */
  readonly orientation?: number;
  /** How much more than the side of a block it must be asked to shrink by, before it uses such blocks. */
  readonly surplus: number;
}

const BLOCKS = [8, 4, 2];
/** libjpeg's limit. */
const LONGEST_SIDE = 65500;

/**
 * Decoders differ on the columns and rows that do not fill a block: libvips drops them. But a JPEG holds whole blocks,
 * which most encoders fill by repeating its edge. So the header is made to claim them.
 */
function withSize(bytes: Uint8Array, sizeOffset: number, [width, height]: readonly number[]): Uint8Array {
  const stated = viewOf(bytes);
  if (stated.getUint16(sizeOffset) === height && stated.getUint16(sizeOffset + 2) === width) return bytes;
  const copy = new Uint8Array(bytes);
  viewOf(copy).setUint16(sizeOffset, height);
  viewOf(copy).setUint16(sizeOffset + 2, width);
  return copy;
}

/** The smallest size that the hint allows, if there is one below the whole. */
export function smallerJpeg(
  { bytes, header }: EncodedFile,
  { orientation = 1, surplus }: JpegDecoder,
  hint: SizeHint | undefined,
): SmallerJpeg | undefined {
  const { sizeOffset, width: fullWidth = 0, height: fullHeight = 0 } = header;
  if (!hint || sizeOffset === undefined) return undefined;
  const full = [fullWidth, fullHeight];
  for (const block of BLOCKS) {
    const padded = full.map((side) => block * Math.ceil(side / block));
    if (Math.max(...padded) > LONGEST_SIDE) continue;
    const [width, height] = padded.map((side) => Math.floor(side / (block + surplus)));
    const [right, bottom] = [width, height].map((side, axis) => side * (1 - full[axis] / padded[axis]));
    const upright = turned({ width, height, insets: [0, 0, right, bottom] }, ORIENTATIONS.at(orientation - 1) ?? []);
    if (upright.width >= hint.atLeastWidth && upright.height >= hint.atLeastHeight) {
      return { ...upright, bytes: () => withSize(bytes, sizeOffset, padded) };
    }
  }
  return undefined;
}
