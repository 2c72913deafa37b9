// WebP, by libwebp.

import { ascii, joined, littleEndian } from '../codecs/bytes.js';
import type { EncodeRequest } from '../codecs/codec.js';
import { WEBP_FLAGS, riffChunk, webpChunks } from '../codecs/webp-chunks.js';
import { AmbrotypeError } from '../errors.js';
import { ANY, DEFAULT_QUALITY, type FormatCodec } from './format.js';

/** libwebp's `WebPConfig` as it starts. The binding wants every field. */
const DEFAULTS = {
  target_size: 0,
  target_PSNR: 0,
  sns_strength: 50,
  filter_strength: 60,
  filter_sharpness: 0,
  filter_type: 1,
  partitions: 0,
  segments: 4,
  pass: 1,
  show_compressed: 0,
  preprocessing: 0,
  partition_limit: 0,
  alpha_compression: 1,
  alpha_filtering: 1,
  image_hint: 0,
  emulate_jpeg_size: 0,
  thread_level: 0,
  low_memory: 0,
  use_delta_palette: 0,
};
/** What libwebp's presets change, which the binding does not offer. */
const PRESETS = {
  default: {},
  picture: { sns_strength: 80, filter_sharpness: 4, filter_strength: 35 },
  photo: { sns_strength: 80, filter_sharpness: 3, filter_strength: 30, preprocessing: 2 },
  drawing: { sns_strength: 25, filter_sharpness: 6, filter_strength: 10 },
  icon: { sns_strength: 0, filter_strength: 0 },
  text: { sns_strength: 0, filter_strength: 0, segments: 2 },
};
const DEFAULT_EFFORT = 4;
const BEST = 100;
const CANVAS_SIZE_AT = 4;
/** A frame starts with its corner, and then its size, written as the canvas's is. */
const CORNER = [0, 0, 0, 0, 0, 0];
const FRAME_HEAD_BYTES = 16;

function settingsFor({ options }: EncodeRequest): object {
  const { quality = DEFAULT_QUALITY, lossless = false, nearLossless = false } = options;
  return {
    ...DEFAULTS,
    ...PRESETS[options.preset ?? 'default'],
    quality,
    method: options.effort ?? DEFAULT_EFFORT,
    alpha_quality: options.alphaQuality ?? BEST,
    lossless: Number(lossless || nearLossless),
    near_lossless: nearLossless ? quality : BEST,
    exact: Number(options.exact ?? false),
    autofilter: Number(options.smartDeblock ?? false),
    use_sharp_yuv: Number(options.smartSubsample ?? false),
  };
}

/** The decoder takes no animation, so its first frame is made a file. */
function asStill(file: Uint8Array): Uint8Array {
  const chunks = [...webpChunks(file)];
  const frame = chunks.find(({ type }) => type === 'ANMF');
  if (!frame) return file;
  const canvas = chunks[0].content.subarray(CANVAS_SIZE_AT);
  const place = frame.content.subarray(0, CORNER.length + canvas.length);
  if (place.join() !== joined(CORNER, canvas).join()) {
    throw new AmbrotypeError('unsupported', 'the wasm codec cannot read a first frame that covers only part of a WebP');
  }
  const extension = riffChunk('VP8X', joined(littleEndian(WEBP_FLAGS.hasAlpha, CANVAS_SIZE_AT), canvas));
  return riffChunk('RIFF', joined(ascii('WEBP'), extension, frame.content.subarray(FRAME_HEAD_BYTES)));
}

export const webp: FormatCodec = {
  options: {
    quality: ANY,
    alphaQuality: ANY,
    lossless: ANY,
    nearLossless: ANY,
    smartSubsample: ANY,
    smartDeblock: ANY,
    preset: ANY,
    effort: ANY,
    exact: ANY,
    minSize: [false],
    mixed: [false],
  },
  decode: (parts, file, request) => parts.decode('webpDecoder', asStill(file), request),
  encode: (parts, pixels, request) => parts.encode('webpEncoder', pixels, request, settingsFor(request)),
};
