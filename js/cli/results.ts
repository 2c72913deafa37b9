// Writes a run's result as an image file or as JSON.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../errors.js';
import { replaceFile } from '../codecs/files.js';
import { type Format, depthIn, encode } from '../codecs/index.js';
import { resolutionAfter } from '../codecs/resolution.js';
import { type Timing, filmstripOf } from '../codecs/write/animation.js';
import type { Arguments } from '../run/arguments.js';
import type { Invocation } from './command-line.js';
import { PICTURE, convertForFile, describe, isPicture } from './convert.js';
import { encoderOptionsIn } from './encoder-flags.js';
import type { Loaded } from './pictures.js';
import type { Target } from './targets.js';

/** Runs the program, on one frame of an animation or on a still, and gives the output that is to be written. */
type Compute = (args: Arguments, frame: number) => Promise<PixelBuffer>;

/** A few milliseconds' work. All of a large result would be longer than a string may be. */
const VALUES_IN_A_PIECE = 1 << 15;

/** What JSON has no number for is written as a string. */
function jsonOf(value: number | bigint): string {
  if (Object.is(value, -0)) return '-0.0';
  return Number.isFinite(value) ? String(value) : `"${String(value)}"`;
}

function* toJson({ type, shape, stride, data }: PixelBuffer): Iterable<string> {
  yield `{"type":"${type}","shape":[${shape.join()}],"stride":[${stride.join()}],"data":[`;
  for (let start = 0; start < data.length; start += VALUES_IN_A_PIECE) {
    const values = Array.from<number | bigint, string>(data.subarray(start, start + VALUES_IN_A_PIECE), jsonOf);
    yield (start > 0 ? ',' : '') + values.join();
  }
  yield ']}\n';
}

function pixelsForFile(
  result: PixelBuffer,
  format: Format,
  { depth }: Loaded,
  { options, signal }: Invocation,
): Promise<PixelBuffer> {
  if (!isPicture(result.type, result.shape) || result.shape.includes(0)) {
    const problem = `the result is ${describe(result.type, result.shape)}, but an image file holds ${PICTURE}`;
    throw new AmbrotypeError('argument', `${problem}, and at least one pixel: write it as .json`);
  }
  const wanted = result.type === 'u8' || result.type === 'u16' ? result.type : depth;
  const settings = encoderOptionsIn(options, format);
  return convertForFile(result, depthIn({ format, settings }, wanted), { format, settings, signal });
}

function encodeResult(
  { pixels, timing }: { pixels: PixelBuffer; timing?: Timing },
  format: Format,
  { origin, gamut }: Loaded,
  { options, signal }: Invocation,
): Promise<Uint8Array> {
  const settings = encoderOptionsIn(options, format);
  const height = pixels.height / (timing?.delay.length ?? 1);
  const isReshaped = pixels.width !== origin?.width || height !== origin.height;
  const resolution = resolutionAfter(origin?.resolution, { isReshaped });
  const kept = options['keep-metadata'] ? { ...origin, resolution } : { packing: origin?.packing };
  // Grey is the same in either gamut, and cannot have a profile of RGB.
  const tagged = pixels.channels > 2 ? gamut : 'srgb';
  return encode(pixels, { ...kept, format, settings, signal, timing, gamut: tagged });
}

async function contentOf(
  compute: Compute,
  format: Target['format'],
  source: Loaded,
  invocation: Invocation,
): Promise<Uint8Array | Iterable<string>> {
  const { args, animation } = source;
  if (format === 'json') return toJson(await compute(args, 0));
  const pixelsFrom = async (given: Arguments, frame: number): Promise<PixelBuffer> =>
    pixelsForFile(await compute(given, frame), format, source, invocation);
  const result = animation
    ? await filmstripOf(animation.frames, encoderOptionsIn(invocation.options, format), async (pixels, frame) =>
        pixelsFrom(await animation.argsWith(pixels), frame),
      )
    : { pixels: await pixelsFrom(args, 0) };
  return encodeResult(result, format, source, invocation);
}

export async function writeResult(
  compute: Compute,
  { file, format, mustBeNew }: Target,
  source: Loaded,
  invocation: Invocation,
): Promise<void> {
  const content = await contentOf(compute, format, source, invocation);
  await replaceFile(file, content, { signal: invocation.signal, mustBeNew });
}
