// JPEG, by MozJPEG.

import type { CodecPixels, DecodeRequest, EncodeRequest } from '../codecs/codec.js';
import { AmbrotypeError } from '../errors.js';
import { ANY, DEFAULT_QUALITY, type FormatCodec } from './format.js';
import type { Parts } from './parts.js';

const [GREY, YCBCR] = [1, 3];
const [STANDARD_TABLE, MOZJPEG_TABLE] = [0, 3];
const NOT_RGB = /unsupported color conversion/i;

function settingsFor({ options, channels }: EncodeRequest): object {
  const { quality = DEFAULT_QUALITY, mozjpeg = false } = options;
  // As in sharp, scans are optimised only in a progressive file, so asking for that makes one.
  const progressive = [mozjpeg, options.progressive, options.optimiseScans, options.optimizeScans].includes(true);
  return {
    quality,
    // This keeps the tables within 8 bits, but also rules out scans.
    baseline: !progressive,
    progressive,
    arithmetic: false,
    optimize_coding: options.optimiseCoding ?? options.optimizeCoding ?? true,
    smoothing: 0,
    color_space: channels === 1 ? GREY : YCBCR,
    quant_table: options.quantisationTable ?? options.quantizationTable ?? (mozjpeg ? MOZJPEG_TABLE : STANDARD_TABLE),
    trellis_multipass: false,
    trellis_opt_zero: false,
    trellis_opt_table: false,
    trellis_loops: 1,
    auto_subsample: false,
    chroma_subsample: options.chromaSubsampling === '4:4:4' ? 1 : 2,
    separate_chroma_quality: false,
    chroma_quality: quality,
  };
}

async function decode(parts: Parts, file: Uint8Array, request: DecodeRequest): Promise<CodecPixels> {
  // It would turn some orientations wrongly, and the chain turns a picture at no cost.
  const turnsUpright = false;
  return parts.decode('jpegDecoder', file, request, turnsUpright).catch((cause: unknown) => {
    if (!NOT_RGB.test(String(cause))) throw cause;
    throw new AmbrotypeError('format', 'the wasm codec cannot read a JPEG in CMYK', { cause });
  });
}

export const jpeg: FormatCodec = {
  // This build cannot turn off its trellis, its deringing or its choice of scans.
  options: {
    quality: ANY,
    progressive: ANY,
    chromaSubsampling: ANY,
    mozjpeg: ANY,
    optimiseCoding: ANY,
    optimizeCoding: ANY,
    optimiseScans: [true],
    optimizeScans: [true],
    quantisationTable: ANY,
    quantizationTable: ANY,
    trellisQuantisation: [true],
    trellisQuantization: [true],
    overshootDeringing: [true],
  },
  decode,
  encode: (parts, pixels, request) => parts.encode('jpegEncoder', pixels, request, settingsFor(request)),
};
