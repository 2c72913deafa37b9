// Turns pixels into image files, with the caller's codec, or else sharp in Node and the platform's own in browsers.

import { unlessAborted } from '../../run/abort.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, causedBy } from '../../errors.js';
import { isNode } from '../../host.js';
import type { ColourOptions, Gamut } from '../../image/gamut.js';
import type { Format } from '../formats.js';
import { keptIptc } from '../iptc.js';
import type { Depth } from '../read/opened.js';
import { usesSharp } from '../sharp.js';
import { encodeAnimatedWebp } from './animated-webp.js';
import { encodeInBrowser } from './browser.js';
import { type Labels, labelJpeg, labelPng, labelTiff, labelWebp } from './containers.js';
import { asksForPalette } from './encoder-options.js';
import { keptExif } from './exif.js';
import { encodeFloatTiff } from './float-tiff.js';
import { labelAvif } from './label-avif.js';
import { encodeWithSharp } from './node.js';
import type { EncodeOptions } from './options.js';
import { loadP3Profile } from './p3-profile.js';
import type { Raster } from './raw.js';
import { checkFloatTiffOptions, isPlainTiff, needsBytes, resolutionAsked } from './tiff.js';
import { encodeWithCodec } from './with-codec.js';
import { keptXmp } from './xmp.js';

export { type EncodeOptions, type Origin, originOf } from './options.js';
export { checkCodecWrites } from './with-codec.js';

type Labeller = (file: Uint8Array, labels: Labels) => Uint8Array;

/** Chromium crops a larger picture without a word. */
const LONGEST_WEBP_SIDE = 16383;

const LABELLERS: Partial<Record<Format, Labeller>> = {
  jpeg: labelJpeg,
  png: labelPng,
  webp: labelWebp,
  avif: labelAvif,
  tiff: labelTiff,
};

/** The nearest to `wanted` that the format and its encoder hold. */
export function depthIn({ format, codec, settings = {} }: EncodeOptions, wanted: Depth): Depth {
  if (wanted === 'u8') return 'u8';
  if (!usesSharp({ codec })) return format === 'png' && codec?.writesDeepPng ? 'u16' : 'u8';
  if (format === 'tiff') return needsBytes(settings) ? 'u8' : wanted;
  if (format === 'png') return asksForPalette(settings) ? 'u8' : 'u16';
  return format === 'avif' && (settings.bitdepth ?? 8) > 8 ? 'u16' : 'u8';
}

/** The colour space to ask of the pixels. Browsers pay no heed to a GIF's profile. */
export function colourspaceIn(format: Format, wanted: ColourOptions['colourspace'] = 'srgb'): Gamut | 'same' {
  if (format !== 'gif') return wanted;
  if (wanted !== 'display-p3') return 'srgb';
  throw new AmbrotypeError('unsupported', 'a GIF cannot be in Display P3: write sRGB, or another format');
}

/** All encoders but sharp take only RGBA, and an animation a frame at a time. */
async function encodeRgba(pixels: PixelBuffer, options: EncodeOptions): Promise<Uint8Array> {
  const { format, codec, timing, signal } = options;
  const encodeStill = (still: PixelBuffer): Promise<Uint8Array> => {
    signal?.throwIfAborted();
    if (format === 'webp' && Math.max(still.width, still.height) > LONGEST_WEBP_SIDE) {
      throw new RangeError(`too large: no side of a WebP may be over ${LONGEST_WEBP_SIDE}`);
    }
    return codec ? encodeWithCodec(codec, still, options) : encodeInBrowser(still, options);
  };
  const isAnimated = timing && format === 'webp';
  return isAnimated ? encodeAnimatedWebp(pixels as PixelBuffer<'u8'>, timing, encodeStill) : encodeStill(pixels);
}

async function encodeBare(pixels: PixelBuffer, options: EncodeOptions, labels: Labels): Promise<Uint8Array> {
  const { settings = {} } = options;
  if (!usesSharp(options)) return encodeRgba(pixels, options);
  if (pixels.type !== 'f32') return encodeWithSharp(pixels as Raster, options, labels);
  checkFloatTiffOptions(settings);
  return encodeFloatTiff(pixels as Raster<Float32Array>);
}

/** sharp itself labels an AVIF, and a TIFF that is not plain. */
function labellerFor({ format, codec, settings = {} }: EncodeOptions): Labeller | undefined {
  const isLabelled = format === 'avif' ? usesSharp({ codec }) : !isPlainTiff(settings);
  return isLabelled ? undefined : LABELLERS[format];
}

async function encodeToTheEnd(pixels: PixelBuffer, options: EncodeOptions): Promise<Uint8Array> {
  const { format, settings = {}, pngText, timing, gamut } = options;
  const resolution = resolutionAsked(settings) ?? options.resolution;
  const [width, height] = [pixels.width, pixels.height / (timing?.delay.length ?? 1)];
  const profile = gamut === 'display-p3' ? await loadP3Profile() : undefined;
  const exif = keptExif(options, { width, height });
  const iptc = keptIptc(options.iptc);
  const xmp = await keptXmp(options.xmp, format === 'jpeg' || format === 'tiff' ? [] : iptc);
  if (format === 'gif' && (exif.directory.size > 0 || xmp)) {
    throw new AmbrotypeError(
      'unsupported',
      "a GIF cannot hold the source's EXIF or XMP, or its IPTC: keep no metadata, or write another format",
    );
  }
  const labels = {
    exif,
    xmp,
    iptc,
    pngText,
    resolution,
    resolutionUnit: settings.resolutionUnit,
    profile,
    width,
    height,
  };
  const bare = await encodeBare(pixels, options, labels).catch((error: unknown) => {
    if (error instanceof AmbrotypeError && ['unsupported', 'memory'].includes(error.code)) throw error;
    throw causedBy('unsupported', `cannot encode ${width} x ${height} pixels as ${format}`, error);
  });
  const file = labellerFor(options)?.(bare, labels) ?? bare;
  return isNode ? Buffer.from(file.buffer, file.byteOffset, file.length) : file;
}

/**
 * Takes a run's own result, which is dense, and which nobody else can change, of a type from `depthIn`. Floats are not grey.
 * No encoder can be stopped, so after an abort it goes on in the background, and its file is dropped.
 */
export async function encode(pixels: PixelBuffer, options: EncodeOptions): Promise<Uint8Array> {
  options.signal?.throwIfAborted();
  return unlessAborted(encodeToTheEnd(pixels, options), options.signal);
}
