// Encodes with the codec that the caller chose.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, badArgument } from '../../errors.js';
import { isOneOf } from '../classes.js';
import { CODEC_FORMATS, type Codec, type CodecFormat } from '../codec.js';
import type { Format } from '../formats.js';
import { type EncoderOptions, cannotHonour } from './encoder-options.js';
import type { EncodeOptions } from './options.js';

/** A codec writes stills, which have no use for these. */
function withoutTiming(settings: EncoderOptions): EncoderOptions {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name !== 'delay' && name !== 'loop'));
}

/** Refuses a format that the codec does not write, and any option that it does not honour. */
export function checkCodecWrites(codec: Codec, format: Format, settings: EncoderOptions): void {
  const written = CODEC_FORMATS.find((each) => each === format && codec.writes?.includes(each));
  if (!written) throw new AmbrotypeError('unsupported', `${codec.name} cannot write ${format}`);
  for (const [name, value] of Object.entries(withoutTiming(settings))) {
    const isHonoured = codec.honours?.(written, name as keyof EncoderOptions, value) ?? name === 'quality';
    if (!isHonoured) throw cannotHonour(codec.name, name, value);
  }
}

/** Takes RGBA, and what `checkCodecWrites` has let by. */
export async function encodeWithCodec(
  codec: Codec,
  { data, width, height }: PixelBuffer,
  { format, settings = {}, channels = 4, signal }: EncodeOptions,
): Promise<Uint8Array> {
  const pixels = { data: data as Uint8Array | Uint16Array, width, height };
  const request = { format: format as CodecFormat, options: withoutTiming(settings), channels, signal };
  const file = await codec.encode?.(pixels, request);
  if (file && isOneOf(['Uint8Array'], file)) return file;
  throw badArgument(`what ${codec.name} encodes`, 'a Uint8Array', file);
}
