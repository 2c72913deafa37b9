// What `image` takes as its option `codec`. A codec only turns bytes into pixels and back: the chain reads headers,
// holds to limits, turns pictures upright, converts their colours and writes their metadata.

import { type Rule, isObject } from '../options.js';
import type { EncoderOptions } from './write/encoder-options.js';

/** Those that the chain can put metadata and a profile into, whoever wrote them. */
export const CODEC_FORMATS = ['jpeg', 'png', 'webp', 'avif'] as const;
export type CodecFormat = (typeof CODEC_FORMATS)[number];

/** Dense RGBA with straight alpha, as an `ImageData` has it. */
export interface CodecPixels {
  readonly data: Uint8Array | Uint8ClampedArray | Uint16Array;
  readonly width: number;
  readonly height: number;
}

export interface DecodeRequest {
  /** One of the codec's `reads`. */
  readonly format: string;
  /** Whether the file has over 8 bits for a channel, so that a `Uint16Array` would keep more. */
  readonly isDeep: boolean;
  /** For a format whose size the chain cannot tell from its header. It checks the others before it asks. */
  readonly limitPixels: number;
  /** Takes a complaint that did not stop the decoder. The chain decides whether it spoils the picture. */
  readonly warn: (complaint: string) => void;
  readonly signal?: AbortSignal;
}

export interface EncodeRequest {
  readonly format: CodecFormat;
  /** Those that the caller gave, all checked, and all honoured by the codec. */
  readonly options: EncoderOptions;
  /** How many the file needs: 1 for grey, 2 with alpha, 3 for colour and 4 with alpha. The pixels always have 4. */
  readonly channels: number;
  readonly signal?: AbortSignal;
}

export interface Codec {
  /** What messages call it. */
  readonly name: string;
  /** Formats, in lower case. 'unknown' stands for any file that the chain does not recognise. */
  readonly reads?: readonly string[];
  readonly writes?: readonly CodecFormat[];
  /** Whether `encode` takes a `Uint16Array` for a PNG. */
  readonly writesDeepPng?: boolean;
  /** Whether `encode` obeys this encoder option. Without this method, it is given only `quality`. */
  honours?(format: CodecFormat, option: keyof EncoderOptions, value: unknown): boolean;
  /** Gives the first frame as it is stored, in an array that becomes the chain's. */
  decode?(bytes: Uint8Array, request: DecodeRequest): CodecPixels | Promise<CodecPixels>;
  /** Gives a file with no metadata. The pixels last only until then. */
  encode?(pixels: CodecPixels, request: EncodeRequest): Uint8Array | Promise<Uint8Array>;
}

function isCodec(value: unknown): boolean {
  if (!isObject(value) || typeof value.name !== 'string') return false;
  const isServed = (formats: unknown, method: unknown): boolean =>
    formats === undefined || (Array.isArray(formats) && typeof method === 'function');
  return isServed(value.reads, value.decode) && isServed(value.writes, value.encode) && !!(value.reads ?? value.writes);
}

/** @internal */
export const CODEC_RULE: Rule = {
  wanted: "a codec: an object with a 'name', and with 'reads' and 'decode', or 'writes' and 'encode'",
  accepts: isCodec,
};
