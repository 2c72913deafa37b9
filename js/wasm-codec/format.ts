import type { CodecPixels, DecodeRequest, EncodeRequest } from '../codecs/codec.js';
import type { EncoderOptions } from '../codecs/write/encoder-options.js';
import type { Parts } from './parts.js';

/** As sharp's, for JPEG and WebP. */
export const DEFAULT_QUALITY = 80;

/** In place of a list of values. */
export const ANY = 'any';

/** What the codec does for one format. */
export interface FormatCodec {
  /** The encoder options that it obeys, with the values that it can. */
  readonly options: { readonly [Name in keyof EncoderOptions]: typeof ANY | readonly EncoderOptions[Name][] };
  decode(parts: Parts, file: Uint8Array, request: DecodeRequest): Promise<CodecPixels>;
  encode(parts: Parts, pixels: CodecPixels, request: EncodeRequest): Promise<Uint8Array>;
}
