import { AmbrotypeError, badArgument } from '../errors.js';
import { isIntegerIn, isObject } from '../options.js';
import type { VideoFrameLike } from './drawables.js';
import { checkIsImage, isDenseRgba, toRgba } from './image-data.js';
import type { PixelBuffer } from './pixel-buffer.js';

/** In microseconds. A `VideoFrame` is one, even when it is closed. */
export interface FrameTiming {
  readonly timestamp: number;
  readonly duration?: number | null;
}

/** TypeScript does not know the name of these primaries. */
const DISPLAY_P3: object = { primaries: 'smpte432', transfer: 'iec61966-2-1', matrix: 'rgb', fullRange: true };

/** Gives what `new VideoFrame` takes. */
export function checkTiming(timing: FrameTiming): { timestamp: number; duration?: number } {
  if (typeof VideoFrame !== 'function') throw new AmbrotypeError('unsupported', 'this host has no VideoFrame');
  const { timestamp, duration } = isObject(timing) ? timing : ({} as FrameTiming);
  if (!Number.isSafeInteger(Math.trunc(timestamp)) || typeof timestamp !== 'number') {
    throw badArgument("the frame's timestamp", 'a number of microseconds', timestamp);
  }
  if (duration === undefined || duration === null) return { timestamp };
  if (typeof duration === 'number' && isIntegerIn(Math.floor(duration), 0, Number.MAX_SAFE_INTEGER)) {
    return { timestamp, duration };
  }
  throw badArgument("the frame's duration", 'a number of microseconds, at least 0', duration);
}

export function toVideoFrame(buffer: PixelBuffer, timing: FrameTiming): VideoFrameLike {
  checkIsImage('toVideoFrame', buffer);
  const init = { ...checkTiming(timing), codedWidth: buffer.width, codedHeight: buffer.height };
  // The frame makes a copy of its own, from any kind of memory.
  const data = isDenseRgba(buffer) ? buffer.data.subarray(buffer.offset) : toRgba(buffer);
  return new VideoFrame(data, { ...init, format: 'RGBA', colorSpace: buffer.colorSpace && DISPLAY_P3 });
}
