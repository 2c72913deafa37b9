// Decodes with what browsers and their workers have.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, causedBy } from '../../errors.js';
import { type ColourSpace, spaceNamed } from '../../image/colour-spaces.js';
import type { Size } from '../../image/picture.js';
import { hasP3Canvas } from '../canvas.js';
import { mediaTypeOf } from '../formats.js';
import { cannotHonour } from '../write/encoder-options.js';
import { openSvg } from './browser-svg.js';
import { allJoined } from '../bytes.js';
import { storedSpace } from './colour.js';
import { type Frames, animated, checkAnimationSize, checkStatedSize } from './frames.js';
import { exifFacts, upright } from './headers/exif.js';
import {
  type EncodedFile,
  type OpenImage,
  type ReadOptions,
  type SizeHint,
  checkFrame,
  checkPixelCount,
  mustPickFrame,
} from './opened.js';
import { type ReadBackOptions, STRAIGHT, readBack } from './read-back.js';
import { type SmallerJpeg, smallerJpeg } from './smaller-jpeg.js';
import { damaged, undecodable } from './sniff.js';

/** Who converts a file's colours. */
interface ColourPlan {
  /** That of the pixels that will come. */
  readonly colourSpace?: ColourSpace;
  readonly colorSpaceConversion: ColorSpaceConversion;
}

const READABLE = ['JPEG', 'PNG', 'GIF', 'WebP', 'AVIF', 'BMP'];
const MICROSECONDS_IN_MS = 1000;

function colourPlan({ name, header }: EncodedFile, keepsGamut: boolean | undefined): ColourPlan {
  const colourSpace = storedSpace(name, header, keepsGamut);
  return { colourSpace, colorSpaceConversion: colourSpace ? 'none' : 'default' };
}

/** Closes the bitmap. */
async function pixelsOf(
  name: string,
  bitmap: ImageBitmap,
  options: ReadOptions & ReadBackOptions,
): Promise<PixelBuffer<'u8'>> {
  const { width, height } = bitmap;
  try {
    checkPixelCount(name, width, height, options.limitPixels);
    return await readBack(name, bitmap, { width, height }, options);
  } finally {
    bitmap.close();
  }
}

function alreadyDecoded(pixels: PixelBuffer<'u8'>): OpenImage {
  return { width: pixels.width, height: pixels.height, decode: () => Promise.resolve(pixels) };
}

function orUndecodable<Result>(file: EncodedFile, decoding: Promise<Result>): Promise<Result> {
  return decoding.catch((error: unknown) => {
    throw error instanceof AmbrotypeError ? error : undecodable(file, READABLE, error);
  });
}

/** It has counted its frames, and is to be closed. `size` is upright. It is a wish, which a browser need not grant. */
async function decoderOf(
  { bytes, header }: EncodedFile,
  settings: ImageBitmapOptions,
  size?: Size,
): Promise<ImageDecoder> {
  const decoder = new ImageDecoder({
    data: bytes,
    type: mediaTypeOf(header.format ?? ''),
    preferAnimation: true,
    colorSpaceConversion: settings.colorSpaceConversion,
    desiredWidth: size?.width,
    desiredHeight: size?.height,
  });
  try {
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    return decoder;
  } catch (error) {
    decoder.close();
    throw error;
  }
}

async function bitmapAt(
  decoder: ImageDecoder,
  frameIndex: number,
  settings: ImageBitmapOptions,
): Promise<{ bitmap: ImageBitmap; delay: number }> {
  const { image } = await decoder.decode({ frameIndex });
  try {
    const delay = Math.round((image.duration ?? 0) / MICROSECONDS_IN_MS);
    return { bitmap: await createImageBitmap(image, settings), delay };
  } finally {
    image.close();
  }
}

async function frameOf(
  file: EncodedFile,
  frame: number,
  settings: ImageBitmapOptions,
  size?: Size,
): Promise<ImageBitmap> {
  const { name } = file;
  if (typeof ImageDecoder !== 'function') {
    throw new AmbrotypeError('unsupported', `without ImageDecoder, this browser cannot read frame ${frame} of ${name}`);
  }
  const decoder = await decoderOf(file, settings, size);
  try {
    checkFrame(name, frame, decoder.tracks.selectedTrack?.frameCount ?? 1);
    return (await bitmapAt(decoder, frame, settings)).bitmap;
  } finally {
    decoder.close();
  }
}

async function decodeFile(
  file: EncodedFile,
  options: ReadOptions & Pick<ReadBackOptions, 'room'>,
  { colorSpaceConversion }: ColourPlan,
  smaller?: SmallerJpeg,
): Promise<PixelBuffer<'u8'>> {
  const { name, header } = file;
  const { frame = 0 } = options;
  const { isOpaque } = header;
  // Chromium takes a pass on the calling thread to make a bitmap straight, even an opaque one.
  const settings = { ...(!isOpaque && STRAIGHT), colorSpaceConversion };
  const parts = header.tidied ?? [smaller?.bytes() ?? file.bytes];
  const isFrame = frame > 0 || header.hidesFallback === true || smaller !== undefined;
  const decoding = isFrame
    ? frameOf({ ...file, bytes: allJoined(parts) }, frame, settings, smaller)
    : createImageBitmap(new Blob([allJoined(parts)]), settings);
  return pixelsOf(name, await orUndecodable(file, decoding), {
    ...options,
    isOpaque,
    isStraight: !isFrame,
  });
}

async function openAnimation(given: EncodedFile, options: ReadOptions, plan: ColourPlan): Promise<OpenImage> {
  const { name, header } = given;
  const { width = 0, height = 0, orientation } = header;
  const { colourSpace, colorSpaceConversion } = plan;
  checkStatedSize(given, options);
  const file = { ...given, bytes: allJoined(header.tidied ?? [given.bytes]) };
  const settings = { ...STRAIGHT, colorSpaceConversion };
  const start = (): Promise<ImageDecoder> => orUndecodable(file, decoderOf(file, settings));

  const counter = await start();
  const { frameCount: count = 1, repetitionCount = 0 } = counter.tracks.selectedTrack ?? {};
  counter.close();
  checkAnimationSize(name, { width, height }, count, options);
  const frames: Frames = {
    count,
    loop: Number.isFinite(repetitionCount) ? repetitionCount + 1 : 0,
    areKept: false,
    async *read() {
      const decoder = await start();
      try {
        for (let index = 0; index < count; index++) {
          const { bitmap, delay } = await orUndecodable(file, bitmapAt(decoder, index, settings));
          const pixels = await pixelsOf(name, bitmap, options);
          yield { pixels, delay };
        }
      } finally {
        decoder.close();
      }
    },
  };
  return animated(name, frames, { ...upright({ width, height }, orientation), colourSpace, orientation });
}

/** Only a JPEG waits to be told the size that is wanted. Browsers turn it upright themselves. */
async function openJpeg(file: EncodedFile, options: ReadOptions, plan: ColourPlan): Promise<OpenImage> {
  const { width = 0, height = 0, exif } = file.header;
  const { orientation } = await exifFacts(exif);
  const smaller = (hint?: SizeHint): SmallerJpeg | undefined =>
    typeof ImageDecoder === 'function' ? smallerJpeg(file, { orientation, surplus: 0 }, hint) : undefined;
  return {
    ...upright({ width, height }, orientation),
    likelyChannels: 4,
    colourSpace: plan.colourSpace,
    smaller,
    decode: (hint, room) => decodeFile(file, { ...options, room }, plan, smaller(hint)),
  };
}

export async function openInBrowser(file: EncodedFile, options: ReadOptions): Promise<OpenImage> {
  const { name, header } = file;
  const { format = '', width = 0, height = 0, orientation } = header;
  const { frame, limitPixels, failOn } = options;
  if (failOn === 'warning') throw cannotHonour('a browser', 'failOn', failOn);
  checkPixelCount(name, width, height, limitPixels);
  // Firefox would show as much as there is.
  if (header.isTruncated && failOn !== 'none' && READABLE.includes(format)) throw damaged(name, format);
  if (!header.isAnimated) checkFrame(name, frame ?? 0, 1);
  else if (frame === undefined && typeof ImageDecoder !== 'function') throw mustPickFrame(name);
  if (format === 'SVG') return openSvg(file, options);

  const plan = colourPlan(file, options.keepsGamut);
  if (header.isAnimated && frame === undefined) return openAnimation(file, options, plan);
  if (format === 'JPEG') return openJpeg(file, options, plan);
  const pixels = await decodeFile(file, options, plan);
  return { ...alreadyDecoded(pixels), ...upright(pixels, orientation), colourSpace: plan.colourSpace, orientation };
}

export async function openDrawable(source: ImageBitmapSource, options: ReadOptions): Promise<OpenImage> {
  const name = 'the image';
  checkFrame(name, options.frame ?? 0, 1);
  let bitmap: ImageBitmap;
  try {
    if ('decode' in source) await source.decode(); // An <img> may still be loading.
    bitmap = await createImageBitmap(source, STRAIGHT);
  } catch (error) {
    throw causedBy('format', `${name} is broken, closed or empty`, error);
  }
  const colorSpace = options.keepsGamut && hasP3Canvas() ? 'display-p3' : undefined;
  const colourSpace = colorSpace && spaceNamed(colorSpace);
  return { ...alreadyDecoded(await pixelsOf(name, bitmap, { ...options, colorSpace })), colourSpace };
}
