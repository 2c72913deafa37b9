// Writes a run's result as an image file or as JSON.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../errors.js';
import { replaceFile } from '../codecs/files.js';
import { type Format, depthIn, encode } from '../codecs/index.js';
import { resolutionAfter } from '../codecs/resolution.js';
import type { Invocation } from './command-line.js';
import { PICTURE, convertForFile, describe, isPicture } from './convert.js';
import { encoderOptionsIn } from './encoder-flags.js';
import type { Loaded } from './inputs.js';
import type { Target } from './targets.js';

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

async function toImage(
  result: PixelBuffer,
  format: Format,
  { depth, origin }: Loaded,
  { options, signal }: Invocation,
): Promise<Uint8Array> {
  if (!isPicture(result.type, result.shape) || result.shape.includes(0)) {
    const problem = `the result is ${describe(result.type, result.shape)}, but an image file holds ${PICTURE}`;
    throw new AmbrotypeError('argument', `${problem}, and at least one pixel: write it as .json`);
  }
  const wanted = result.type === 'u8' || result.type === 'u16' ? result.type : depth;
  const settings = encoderOptionsIn(options, format);
  const pixels = await convertForFile(result, depthIn(format, wanted, settings), { format, settings, signal });
  const isReshaped = result.width !== origin?.width || result.height !== origin.height;
  const resolution = resolutionAfter(origin?.resolution, { isReshaped });
  const kept = options['keep-metadata'] ? { ...origin, resolution } : { packing: origin?.packing };
  return encode(pixels, { ...kept, format, settings, signal });
}

export async function writeResult(
  result: PixelBuffer,
  { file, format, mustBeNew }: Target,
  source: Loaded,
  invocation: Invocation,
): Promise<void> {
  const content = format === 'json' ? toJson(result) : await toImage(result, format, source, invocation);
  await replaceFile(file, content, { signal: invocation.signal, mustBeNew });
}
