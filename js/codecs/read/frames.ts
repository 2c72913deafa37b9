// An animation, as the decoders of Node and of browsers give it.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import type { Size } from '../../image/picture.js';
import {
  DEFAULT_LIMIT_PIXELS,
  type Depth,
  type EncodedFile,
  type OpenImage,
  type OpenOptions,
  mustPickFrame,
} from './opened.js';

export interface TimedFrame {
  /** The whole picture as it is shown. It lasts only until the next frame is asked for. */
  readonly pixels: PixelBuffer<Depth>;
  /** In milliseconds. */
  readonly delay: number;
}

export interface Frames {
  readonly count: number;
  /** How many times it plays, or 0 for ever. */
  readonly loop: number;
  /** Whether all frames stay in memory, so that reading them again costs nothing. */
  readonly areKept: boolean;
  /** Whether it is known that no frame is less opaque than the first. */
  readonly staysOpaque?: boolean;
  /** Red, green and blue of 256 colours, if it is a GIF whose frames all use those. */
  readonly palette?: Uint8Array;
  /** Each call starts from the first. */
  read(): AsyncGenerator<TimedFrame, void>;
}

/** Over a minute at 30 a second. Each frame costs some time, however small it is. */
const DEFAULT_LIMIT_FRAMES = 2000;

export function checkAnimationSize(name: string, { width, height }: Size, count: number, options: OpenOptions): void {
  const { limitFrames = DEFAULT_LIMIT_FRAMES, limitPixels = DEFAULT_LIMIT_PIXELS } = options;
  if (count > limitFrames) {
    throw new AmbrotypeError('limit', `${name} has ${count} frames, which is over the limit of ${limitFrames}`);
  }
  if (width * height * count > limitPixels) {
    const size = `${count} frames of ${width} x ${height}`;
    throw new AmbrotypeError('limit', `${name} has ${size}, which is over the limit of ${limitPixels} pixels in all`);
  }
}

/** By what the header says. A decoder takes a long time even to count very many frames. */
export function checkStatedSize({ name, header }: EncodedFile, options: OpenOptions): void {
  const { width = 0, height = 0, details } = header;
  checkAnimationSize(name, { width, height }, details?.timing?.delay.length ?? 1, options);
}

/** An animation is no one picture, so it cannot be decoded as one. */
export function animated(name: string, frames: Frames, facts: Omit<OpenImage, 'decode'>): OpenImage {
  return { ...facts, frames, decode: () => Promise.reject(mustPickFrame(name)) };
}
