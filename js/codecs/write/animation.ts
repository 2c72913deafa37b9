// Gathers the frames of an animation for its encoder.

import { createArray } from '../../buffers/element-types.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, badArgument } from '../../errors.js';
import { isIntegerIn } from '../../options.js';
import { discard } from '../discard.js';
import type { Format } from '../formats.js';
import type { Frames, TimedFrame } from '../read/frames.js';
import { DEFAULT_LIMIT_PIXELS, interleaved } from '../read/opened.js';

export interface TimingOptions {
  /** In milliseconds: one for all frames, or one for each. By default, the source's. */
  readonly delay?: number | readonly number[];
  /** How many times an animation plays, or 0 for ever. By default, the source's. */
  readonly loop?: number;
}

export interface Timing {
  /** One for each frame. */
  readonly delay: readonly number[];
  readonly loop: number;
}

export interface Filmstrip {
  /** The frames, each below the one before. */
  readonly pixels: PixelBuffer<'u8'>;
  readonly timing: Timing;
}

/** sharp's, for both a delay and a count of loops. */
const MOST = 65535;
const isInRange = (value: unknown): boolean => isIntegerIn(value, 0, MOST);

export const TIMING_RULES = {
  delay: {
    wanted: `a whole number from 0 to ${MOST}, or a list of them`,
    accepts: (value: unknown) => (Array.isArray(value) ? Array.from(value).every(isInRange) : isInRange(value)),
  },
  loop: { wanted: `a whole number from 0 to ${MOST}`, accepts: isInRange },
};

export function holdsFrames(format: Format): boolean {
  return format === 'gif' || format === 'webp';
}

function givenDelays({ delay }: TimingOptions, count: number): readonly number[] | undefined {
  if (delay === undefined) return undefined;
  const list = [delay].flat();
  if (list.length === 1) return Array<number>(count).fill(list[0]);
  if (list.length === count) return list;
  throw badArgument("the option 'delay'", `one number, or one for each of the ${count} frames`, delay);
}

function emptyStrip({ width, height, channels }: PixelBuffer, count: number): PixelBuffer<'u8'> {
  if (width * height * count > DEFAULT_LIMIT_PIXELS) {
    const [size, limit] = [`${count} frames of ${width} x ${height}`, `${DEFAULT_LIMIT_PIXELS} pixels in all`];
    throw new AmbrotypeError('limit', `the result would have ${size}, but the limit is ${limit}`);
  }
  const data = createArray('u8', width * height * channels * count, 'the animation') as Uint8Array;
  return interleaved('u8', data, [width, height * count, channels]);
}

/** `edit` gives a run's own result, in bytes, and of the same shape for every frame. */
export async function filmstripOf(
  frames: Frames,
  options: TimingOptions,
  edit: (pixels: TimedFrame['pixels'], index: number) => Promise<PixelBuffer>,
): Promise<Filmstrip> {
  const given = givenDelays(options, frames.count);
  const delays: number[] = [];
  let strip: PixelBuffer<'u8'> | undefined;
  for await (const { pixels, delay } of frames.read()) {
    const edited = await edit(pixels, delays.length);
    strip ??= emptyStrip(edited, frames.count);
    strip.data.set(edited.data as Uint8Array, delays.length * edited.data.length);
    delays.push(Math.min(delay, MOST));
    await discard(edited);
  }
  if (!strip) throw new AmbrotypeError('format', 'the animation has no frames');
  return { pixels: strip, timing: { delay: given ?? delays, loop: options.loop ?? Math.min(frames.loop, MOST) } };
}
