// Decodes with the codec that the caller chose. It gives the stored values, which the chain turns and converts.

import { PixelBuffer, type Rectangle } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, badArgument } from '../../errors.js';
import type { ColourSpace } from '../../image/colour-spaces.js';
import { isIntegerIn } from '../../options.js';
import { isOneOf } from '../classes.js';
import type { Codec, CodecPixels } from '../codec.js';
import { firstFrameOf } from './apng.js';
import { storedSpace } from './colour.js';
import { layoutOf } from './headers/details.js';
import { upright } from './headers/exif.js';
import { asSrgbIfAlike, isOfTables, isRgbProfile, spaceOfProfile } from './icc.js';
import {
  DEFAULT_LIMIT_PIXELS,
  type Depth,
  type EncodedFile,
  type OpenImage,
  type ReadOptions,
  checkFrame,
  checkPixelCount,
} from './opened.js';
import { LOST_PIXELS, damaged, undecodable } from './sniff.js';

const RGBA = 4;
const UNKNOWN = 'unknown';

function checkReadable(codec: Codec, file: EncodedFile, { frame, failOn }: ReadOptions): void {
  const { name, bytes, header } = file;
  const { format } = header;
  if (bytes.length === 0 || (!format && !codec.reads?.includes(UNKNOWN))) throw undecodable(file, []);
  if (format && !codec.reads?.includes(format.toLowerCase())) {
    throw new AmbrotypeError('format', `${name} is in the ${format} format, which ${codec.name} cannot read`);
  }
  if (format && header.isTruncated && failOn !== 'none') throw damaged(name, format);
  const isOnePicture = !header.isAnimated && (header.pages?.length ?? 1) === 1;
  if (isOnePicture) checkFrame(name, frame ?? 0, 1);
  else if (frame !== 0) {
    const first = `${codec.name} reads only its first frame: ask for that with 'frame: 0'`;
    const message = `${name} is animated or has several pages, and ${first}`;
    throw new AmbrotypeError('unsupported', message);
  }
}

/** Other decoders apply a profile of RGB themselves. One that is damaged, or is not for these channels, is void. */
function spaceOf(codec: Codec, { name, header }: EncodedFile): ColourSpace | undefined {
  const { profile, isGrey } = header;
  const stated = storedSpace(name, header);
  if (stated || !profile || isGrey || !isRgbProfile(profile)) return stated;
  if (isOfTables(profile)) {
    throw new AmbrotypeError('format', `${name} has an ICC profile of tables, which ${codec.name} cannot apply`);
  }
  const space = spaceOfProfile(profile);
  return space && { ...space, curves: space.curves.map(asSrgbIfAlike) };
}

function checkDecoded(codec: Codec, pixels: Partial<CodecPixels> | undefined): asserts pixels is CodecPixels {
  const { data, width, height } = pixels ?? {};
  const isSized = isIntegerIn(width, 1, Infinity) && isIntegerIn(height, 1, Infinity);
  const isArray = isOneOf(['Uint8Array', 'Uint8ClampedArray', 'Uint16Array'], data);
  if (isSized && isArray && data?.length === RGBA * width * height) return;
  throw badArgument(`what ${codec.name} decodes`, '{ data, width, height }, with RGBA in 8 or 16 bits', pixels);
}

async function decoded(codec: Codec, file: EncodedFile, options: ReadOptions): Promise<CodecPixels> {
  const { name, bytes, header } = file;
  const { limitPixels = DEFAULT_LIMIT_PIXELS, failOn, signal } = options;
  const complaints: string[] = [];
  const request = {
    format: header.format?.toLowerCase() ?? UNKNOWN,
    isDeep: (header.details?.bits ?? 0) > 8,
    limitPixels,
    warn: (complaint: string) => complaints.push(complaint),
    signal,
  };
  let pixels: CodecPixels | undefined;
  try {
    pixels = await codec.decode?.(header.hidesFallback ? firstFrameOf(name, bytes) : bytes, request);
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof AmbrotypeError ? error : undecodable(file, [header.format ?? ''], error);
  }
  const spoils = (complaint: string): boolean => (failOn ? failOn === 'warning' : LOST_PIXELS.test(complaint));
  const fatal = complaints.find(spoils);
  if (fatal) throw damaged(name, header.format ?? UNKNOWN, new Error(fatal));
  checkDecoded(codec, pixels);
  checkPixelCount(name, pixels.width, pixels.height, limitPixels);
  return pixels;
}

/** As many as the file has, and as sharp gives: grey with alpha is RGBA. */
function channelsOf({ header: { details } }: EncodedFile): number {
  if (!details || details.hasAlpha) return RGBA;
  return details.model === 'grey' ? 1 : 3;
}

function viewOfPixels({ data, width, height }: CodecPixels, channels: number, crop?: Rectangle): PixelBuffer<Depth> {
  const isDeep = data.BYTES_PER_ELEMENT === 2;
  const store = { data: isDeep ? (data as Uint16Array) : new Uint8Array(data.buffer, data.byteOffset, data.length) };
  const whole = new PixelBuffer(isDeep ? 'u16' : 'u8', [width, height, channels], [RGBA, RGBA * width, 1], 0, store);
  return crop ? whole.crop(crop) : whole;
}

export async function openWithCodec(codec: Codec, file: EncodedFile, options: ReadOptions): Promise<OpenImage> {
  const { name, header } = file;
  const { width = 0, height = 0, details } = header;
  checkPixelCount(name, width, height, options.limitPixels);
  checkReadable(codec, file, options);
  const colourSpace = spaceOf(codec, file);
  const channels = channelsOf(file);
  if (!details) {
    const pixels = viewOfPixels(await decoded(codec, file, options), channels);
    return { width: pixels.width, height: pixels.height, colourSpace, decode: () => Promise.resolve(pixels) };
  }
  const { orientation, crop } = layoutOf(details);
  return {
    ...upright(crop ?? { width, height }, orientation),
    orientation,
    colourSpace,
    likelyChannels: details.bits > 8 ? undefined : channels,
    async decode() {
      const pixels = await decoded(codec, file, options);
      // The steps are planned for the header's size.
      if (pixels.width === width && pixels.height === height) return viewOfPixels(pixels, channels, crop);
      const sizes = `gave ${pixels.width} x ${pixels.height} pixels for ${name}, which holds ${width} x ${height}`;
      throw new AmbrotypeError('format', `${codec.name} ${sizes}`);
    },
  };
}
