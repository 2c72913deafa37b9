// Encodes with the codec that the caller chose.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, badArgument } from '../../errors.js';
import { isOneOf } from '../classes.js';
import type { Codec } from '../codec.js';
import type { Format } from '../formats.js';
import { type EncoderOptions, cannotHonour } from './encoder-options.js';
import type { EncodeOptions } from './options.js';

/** The chain writes these around the frames that the codec encodes. */
function withoutTiming(settings: EncoderOptions): EncoderOptions {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name !== 'delay' && name !== 'loop'));
}

/** Refuses a format that the codec does not write, and any option that it does not honour. */
export function checkCodecWrites(codec: Codec, format: Format, settings: EncoderOptions): void {
  if (!codec.writes?.includes(format)) throw new AmbrotypeError('unsupported', `${codec.name} cannot write ${format}`);
  for (const [name, value] of Object.entries(withoutTiming(settings))) {
    const isHonoured = codec.honours?.(format, name as keyof EncoderOptions, value) ?? name === 'quality';
    if (!isHonoured) throw cannotHonour(codec.name, name, value);
  }
}

/** Takes RGBA. */
export async function encodeWithCodec(
  codec: Codec,
  { data, width, height }: PixelBuffer,
  { format, settings = {}, channels = 4, signal }: EncodeOptions,
): Promise<Uint8Array> {
  const pixels = { data: data as Uint8Array | Uint16Array, width, height };
  const file = await codec.encode?.(pixels, { format, options: withoutTiming(settings), channels, signal });
  if (file && isOneOf(['Uint8Array'], file)) return file;
  throw badArgument(`what ${codec.name} encodes`, 'a Uint8Array', file);
}
