// Hands pixels to sharp.

import type { Sharp } from 'sharp';
import { SPACES, loadSharp } from '../sharp.js';

/** Dense and interleaved. */
export interface Raster<Data = Uint8Array | Uint16Array> {
  readonly data: Data;
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  /** Of each frame, in an animation. */
  readonly pageHeight?: number;
}

export async function encoderOf(raster: Raster, isGrey = raster.channels <= 2): Promise<Sharp> {
  const { data, width, height, channels, pageHeight } = raster;
  const sharp = await loadSharp();
  const raw = { width, height, pageHeight, channels: channels as 1 | 2 | 3 | 4 };
  const space = SPACES[data.BYTES_PER_ELEMENT === 2 ? 'u16' : 'u8'][isGrey ? 'grey' : 'colour'];
  return sharp(data, { raw, limitInputPixels: false }).toColourspace(space);
}
