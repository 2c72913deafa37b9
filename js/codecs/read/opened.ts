// What the decoders of Node and of browsers have in common.

import type { ArrayOf, Store } from '../../buffers/element-types.js';
import { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import type { ColourSpace } from '../../image/colour-spaces.js';
import type { Size } from '../../image/picture.js';
import type { Codec } from '../codec.js';
import type { Placed } from '../orientations.js';
import type { Origin } from '../write/options.js';
import type { Frames } from './frames.js';
import type { Header } from './headers/header.js';

export type Depth = 'u8' | 'u16' | 'f32';

export interface EncodedFile {
  /** What a message calls it. */
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly header: Header;
}

export interface OpenOptions {
  /** Decodes and encodes in place of sharp or the browser. */
  readonly codec?: Codec;
  /** Which frame of an animation, or page of a TIFF, counting from 0. */
  readonly frame?: number;
  /** The most pixels that the picture may have, or all frames of an animation together. */
  readonly limitPixels?: number;
  /** The most frames that an animation may have, unless `frame` picks one. */
  readonly limitFrames?: number;
  /** The most bytes that a stream may give. */
  readonly limitBytes?: number;
  /** sharp's least level of damage to refuse. By default, a file is refused just if it lacks pixels. */
  readonly failOn?: 'none' | 'truncated' | 'error' | 'warning';
  /** Leaves colours beyond sRGB in the pixels, for `colourSpace` to tell of. Without it a decoder may clip them. */
  readonly keepsGamut?: boolean;
}

export interface ReadOptions extends OpenOptions {
  /** Spares the work that is yet to start. A decoder that is running cannot be stopped. */
  readonly signal?: AbortSignal;
}

/** Lets a JPEG be decoded smaller, though not below this size. */
export interface SizeHint {
  readonly atLeastWidth: number;
  readonly atLeastHeight: number;
  /** The size to draw an SVG at. */
  readonly exact?: Size;
}

/** Gives memory for so many bytes, if it has any to offer. */
export type Room = (bytes: number) => Promise<Store | undefined>;

export interface OpenImage extends Origin {
  /** The full size, once the picture is upright. */
  readonly width: number;
  readonly height: number;
  /** Whether it can be drawn at any size. */
  readonly isVector?: boolean;
  /** Whether its header rules out alpha, which a browser gives all the same. */
  readonly isOpaque?: boolean;
  /** How many channels of bytes `decode` will most likely give, if it has work left to do. */
  readonly likelyChannels?: number;
  /** That of the decoded pixels, if they are yet to be converted to sRGB. */
  readonly colourSpace?: ColourSpace;
  /** The EXIF orientation of the decoded pixels, if they are yet to be turned upright. */
  readonly orientation?: number;
  /** Those of an animation that was opened without `frame`. Its `decode` then asks for one. */
  readonly frames?: Frames;
  /** What `decode` will ask of the decoder for this hint, if that is less than the whole. A browser may not comply. */
  smaller?(hint: SizeHint): Placed | undefined;
  /** Interleaved, with straight alpha. A decoder that can choose where they go asks `room`. */
  decode(hint?: SizeHint, room?: Room): Promise<PixelBuffer<Depth>>;
}

/** As sharp's. It keeps a mistaken size from taking all memory. */
export const DEFAULT_LIMIT_PIXELS = 16383 * 16383;

export function checkPixelCount(name: string, width: number, height: number, limit = DEFAULT_LIMIT_PIXELS): void {
  if (width * height <= limit) return;
  throw new AmbrotypeError('limit', `${name} is ${width} x ${height}, which is over the limit of ${limit} pixels`);
}

/** An SVG is drawn in its own proportions, and only then stretched. That size must be within the limit. */
export function sizeToDraw(name: string, nominal: Size, wanted: Size, limit: number | undefined): Size {
  const scale = Math.max(wanted.width / nominal.width, wanted.height / nominal.height);
  const [width, height] = [nominal.width, nominal.height].map((side) => Math.max(Math.round(side * scale), 1));
  checkPixelCount(scale === 1 ? name : `${name}, once resized,`, width, height, limit);
  return { width, height };
}

export const FRAME_OPTION = "the option 'frame'";

export function mustPickFrame(name: string): AmbrotypeError {
  return new AmbrotypeError('format', `${name} is animated or has several pages: pick one with ${FRAME_OPTION}`);
}

export function checkFrame(name: string, frame: number, count: number): void {
  if (frame < count) return;
  throw new AmbrotypeError('argument', `there is no frame ${frame} in ${name}: the last is ${count - 1}`);
}

export function interleaved<Type extends Depth>(
  type: Type,
  data: ArrayOf[Type],
  [width, height, channels]: readonly number[],
): PixelBuffer<Type> {
  return new PixelBuffer(type, [width, height, channels], [channels, channels * width, 1], 0, { data });
}
