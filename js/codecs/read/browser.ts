// Decodes with what browsers and their workers have.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, causedBy } from '../../errors.js';
import type { ColourSpace } from '../../image/colour-spaces.js';
import type { Size } from '../../image/picture.js';
import { mediaTypeOf } from '../formats.js';
import { openSvg } from './browser-svg.js';
import { allJoined } from '../bytes.js';
import { storedSpace } from './colour.js';
import { FIRST_TRANSPOSING, exifFacts } from './headers/exif.js';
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

const READABLE = ['JPEG', 'PNG', 'GIF', 'WebP', 'AVIF', 'BMP'];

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

function upright({ width, height }: Size, orientation = 1): Size {
  return orientation >= FIRST_TRANSPOSING ? { width: height, height: width } : { width, height };
}

/** `size` is upright. It is a wish, which a browser need not grant. */
async function frameOf(
  { name, bytes, header }: EncodedFile,
  frame: number,
  settings: ImageBitmapOptions,
  size?: Size,
): Promise<ImageBitmap> {
  if (typeof ImageDecoder !== 'function') {
    throw new AmbrotypeError('unsupported', `without ImageDecoder, this browser cannot read frame ${frame} of ${name}`);
  }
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
    checkFrame(name, frame, decoder.tracks.selectedTrack?.frameCount ?? 1);
    const { image } = await decoder.decode({ frameIndex: frame });
    return await createImageBitmap(image, settings).finally(() => {
      image.close();
    });
  } finally {
    decoder.close();
  }
}

async function decodeFile(
  file: EncodedFile,
  options: ReadOptions & Pick<ReadBackOptions, 'room'>,
  keepsValues: boolean,
  smaller?: SmallerJpeg,
): Promise<PixelBuffer<'u8'>> {
  const { name, header } = file;
  const { frame = 0 } = options;
  const { isOpaque } = header;
  // Chromium takes a pass on the calling thread to make a bitmap straight, even an opaque one.
  const settings = { ...(!isOpaque && STRAIGHT), colorSpaceConversion: keepsValues ? 'none' : 'default' } as const;
  const parts = header.tidied ?? [smaller?.bytes() ?? file.bytes];
  const isFrame = frame > 0 || header.hidesFallback === true || smaller !== undefined;
  const decoding = isFrame
    ? frameOf({ ...file, bytes: allJoined(parts) }, frame, settings, smaller)
    : createImageBitmap(new Blob([allJoined(parts)]), settings);
  const bitmap = await decoding.catch((error: unknown) => {
    throw error instanceof AmbrotypeError ? error : undecodable(file, READABLE, error);
  });
  return pixelsOf(name, bitmap, { ...options, isOpaque, isStraight: !isFrame });
}

/** Only a JPEG waits to be told the size that is wanted. Browsers turn it upright themselves. */
async function openJpeg(
  file: EncodedFile,
  options: ReadOptions,
  colourSpace: ColourSpace | undefined,
): Promise<OpenImage> {
  const { width = 0, height = 0, exif } = file.header;
  const { orientation } = await exifFacts(exif);
  const smaller = (hint?: SizeHint): SmallerJpeg | undefined =>
    typeof ImageDecoder === 'function' ? smallerJpeg(file, { orientation, surplus: 0 }, hint) : undefined;
  return {
    ...upright({ width, height }, orientation),
    likelyChannels: 4,
    colourSpace,
    smaller,
    decode: (hint, room) => decodeFile(file, { ...options, room }, colourSpace !== undefined, smaller(hint)),
  };
}

export async function openInBrowser(file: EncodedFile, options: ReadOptions): Promise<OpenImage> {
  const { name, header } = file;
  const { format = '', width = 0, height = 0, orientation } = header;
  const { frame, limitPixels } = options;
  checkPixelCount(name, width, height, limitPixels);
  // Firefox would show as much as there is.
  if (header.isTruncated && READABLE.includes(format)) throw damaged(name, format);
  if (!header.isAnimated) checkFrame(name, frame ?? 0, 1);
  else if (frame === undefined) throw mustPickFrame(name);
  if (format === 'SVG') return openSvg(file, options);

  const colourSpace = storedSpace(name, header);
  if (format === 'JPEG') return openJpeg(file, options, colourSpace);
  const pixels = await decodeFile(file, options, colourSpace !== undefined);
  return { ...alreadyDecoded(pixels), ...upright(pixels, orientation), colourSpace, orientation };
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
  return alreadyDecoded(await pixelsOf(name, bitmap, options));
}
