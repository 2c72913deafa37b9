// AVIF, by libavif and libaom.

import type { EncodeRequest } from '../codecs/codec.js';
import { ANY, type FormatCodec } from './format.js';

/** As sharp's. */
const DEFAULT_QUALITY = 50;
const DEFAULT_EFFORT = 4;
/** libaom counts the other way. */
const MOST_EFFORT = 9;
const SUBSAMPLINGS = { '4:2:0': 1, '4:4:4': 3 };
const TUNINGS: Partial<Record<string, number>> = { auto: 0, psnr: 1, ssim: 2 };
/** With full colour, this quality is lossless. */
const BEST = 100;
const AS_THE_COLOURS = -1;

function settingsFor({ options }: EncodeRequest): object {
  const { lossless = false, quality = DEFAULT_QUALITY, effort = DEFAULT_EFFORT, chromaSubsampling = '4:4:4' } = options;
  return {
    quality: lossless ? BEST : quality,
    qualityAlpha: AS_THE_COLOURS,
    subsample: SUBSAMPLINGS[lossless ? '4:4:4' : chromaSubsampling],
    speed: MOST_EFFORT - effort,
    tune: TUNINGS[options.tune ?? 'auto'],
    bitDepth: 8,
    denoiseLevel: 0,
    tileColsLog2: 0,
    tileRowsLog2: 0,
    chromaDeltaQ: false,
    sharpness: 0,
    enableSharpYUV: false,
  };
}

export const avif: FormatCodec = {
  options: {
    quality: ANY,
    lossless: ANY,
    effort: ANY,
    chromaSubsampling: ANY,
    bitdepth: [8],
    tune: ['auto', 'psnr', 'ssim'],
  },
  decode: (parts, file, request) => parts.decode('avifDecoder', file, request, request.isDeep ? 16 : 8),
  encode: (parts, pixels, request) => parts.encode('avifEncoder', pixels, request, settingsFor(request)),
};
