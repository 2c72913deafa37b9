// Takes raw pixels from sharp, in the depth of the file.

import type { Metadata, Sharp } from 'sharp';
import { Copy } from '../../buffers/copy.js';
import { type ArrayOf, ELEMENTS, createArray } from '../../buffers/element-types.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import type { Size } from '../../image/picture.js';
import { SPACES } from '../sharp.js';
import type { TiffPage } from './headers/header.js';
import { type Depth, interleaved } from './opened.js';

export interface Layout {
  readonly metadata: Metadata;
  readonly extras: TiffPage['extras'];
  /** Whether the colours are left for the chain to convert. */
  readonly keepsValues: boolean;
  /** Whether sharp is to convert them to Display P3, and not to sRGB. */
  readonly givesP3: boolean;
}

const RAW_DEPTHS = { u8: 'uchar', u16: 'ushort', f32: 'float' } as const;
const RGB = 3;
/** sharp's copy is quicker to discard than its own memory, which at first takes 9 ms. From here up it costs more. */
const LARGEST_COPIED_BYTES = 2 << 20;

export function depthOf({ depth }: Metadata): Depth {
  if (depth === 'float' || depth === 'double') return 'f32';
  return depth === 'ushort' || depth === 'short' ? 'u16' : 'u8';
}

/** The channels that `from` names, side by side. */
function picked(pixels: PixelBuffer<Depth>, from: readonly number[]): PixelBuffer<Depth> {
  const { type, width, height, channels } = pixels;
  if (from.length === channels) return pixels;
  const data = createArray(type, width * height * from.length, 'the image') as ArrayOf[Depth];
  from.forEach((channel, index) => {
    const source = { store: pixels, offset: channel, stride: [channels] };
    new Copy([width * height], source, { store: { data }, offset: index, stride: [from.length] }).finish();
  });
  return interleaved(type, data, [width, height, from.length]);
}

/** sharp takes any channel after the colours for alpha. */
function withoutSpares(pixels: PixelBuffer<Depth>, extras: Layout['extras']): PixelBuffer<Depth> {
  if (pixels.channels <= RGB) return pixels;
  const alpha = extras ? extras.alpha : 0;
  return picked(pixels, [0, 1, 2, ...(alpha === undefined ? [] : [RGB + alpha])]);
}

export async function rawPixels(
  decoder: Sharp,
  { metadata, extras, keepsValues, givesP3 }: Layout,
  size: Size,
): Promise<PixelBuffer<Depth>> {
  const type = depthOf(metadata);
  const { space, channels, hasProfile } = metadata;
  // In 8 bits it would go by way of sRGB.
  if (givesP3) decoder.pipelineColourspace('rgb16').withIccProfile('p3');
  // Left to itself, sharp takes a 16-bit picture that has a profile to Display P3, not to sRGB.
  else if (space === 'rgb16' && hasProfile && !keepsValues) decoder.withIccProfile('srgb');
  // Grey with alpha becomes RGBA, since sharp's raw grey has no alpha. Floats would not survive any change of space.
  const isGrey = channels - (extras && extras.alpha === undefined ? extras.count : 0) === 1;
  decoder.toColourspace(type === 'f32' ? space : SPACES[type][isGrey ? 'grey' : 'colour']);
  if (isGrey && channels > 1) decoder.removeAlpha();
  decoder.raw({ depth: RAW_DEPTHS[type] });
  const { array, bytes } = ELEMENTS[type];
  const isCopied = size.width * size.height * channels * bytes <= LARGEST_COPIED_BYTES;
  const { data, info } = await (isCopied ? decoder.toUint8Array() : decoder.toBuffer({ resolveWithObject: true }));
  const values = new array(data.buffer, data.byteOffset, data.length / bytes) as ArrayOf[Depth];
  return withoutSpares(interleaved(type, values, [info.width, info.height, info.channels]), extras);
}
