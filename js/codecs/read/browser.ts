// Decodes with what browsers and their workers have.

import { AmbrotypeError, causedBy } from '../../errors.js';
import { mediaTypeOf } from '../formats.js';
import { openSvg } from './browser-svg.js';
import { allJoined } from '../bytes.js';
import { storedSpace } from './colour.js';
import { FIRST_TRANSPOSING } from './headers/exif.js';
import {
  type EncodedFile,
  type OpenImage,
  type ReadOptions,
  checkFrame,
  checkPixelCount,
  mustPickFrame,
} from './opened.js';
import { type ReadBackOptions, STRAIGHT, readBack } from './read-back.js';
import { damaged, undecodable } from './sniff.js';

const READABLE = ['JPEG', 'PNG', 'GIF', 'WebP', 'AVIF', 'BMP'];

/** Takes the pixels at once, so that no bitmap is left for the caller to close. */
async function openBitmap(
  name: string,
  bitmap: ImageBitmap,
  options: ReadOptions & ReadBackOptions,
): Promise<OpenImage> {
  const { width, height } = bitmap;
  try {
    checkPixelCount(name, width, height, options.limitPixels);
    const pixels = await readBack(name, bitmap, { width, height }, options);
    return { width, height, decode: () => Promise.resolve(pixels) };
  } finally {
    bitmap.close();
  }
}

async function frameOf(
  { name, bytes, header }: EncodedFile,
  frame: number,
  colour: ImageBitmapOptions,
): Promise<ImageBitmap> {
  if (typeof ImageDecoder !== 'function') {
    throw new AmbrotypeError('unsupported', `without ImageDecoder, this browser cannot read frame ${frame} of ${name}`);
  }
  const decoder = new ImageDecoder({
    data: bytes,
    type: mediaTypeOf(header.format ?? ''),
    preferAnimation: true,
    ...colour,
  });
  try {
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    checkFrame(name, frame, decoder.tracks.selectedTrack?.frameCount ?? 1);
    const { image } = await decoder.decode({ frameIndex: frame });
    return await createImageBitmap(image, { ...STRAIGHT, ...colour }).finally(() => {
      image.close();
    });
  } finally {
    decoder.close();
  }
}

export async function openInBrowser(file: EncodedFile, options: ReadOptions): Promise<OpenImage> {
  const { name, header } = file;
  const { format = '', width = 0, height = 0, orientation = 1 } = header;
  const { frame, limitPixels } = options;
  checkPixelCount(name, width, height, limitPixels);
  // Firefox would show as much as there is.
  if (header.isTruncated && READABLE.includes(format)) throw damaged(name, format);
  if (!header.isAnimated) checkFrame(name, frame ?? 0, 1);
  else if (frame === undefined) throw mustPickFrame(name);
  if (format === 'SVG') return openSvg(file, options);

  const colourSpace = storedSpace(name, header);
  const colour = { colorSpaceConversion: colourSpace ? 'none' : 'default' } as const;
  const bytes = allJoined(header.tidied ?? [file.bytes]);
  const isFrame = Boolean(frame) || header.hidesFallback;
  const decoding = isFrame
    ? frameOf({ ...file, bytes }, frame ?? 0, colour)
    : createImageBitmap(new Blob([bytes]), { ...STRAIGHT, ...colour });
  const bitmap = await decoding.catch((error: unknown) => {
    throw error instanceof AmbrotypeError ? error : undecodable(file, READABLE, error);
  });
  const stored = await openBitmap(name, bitmap, { ...options, isOpaque: header.isOpaque, isStraight: !isFrame });
  const upright = orientation >= FIRST_TRANSPOSING ? { width: stored.height, height: stored.width } : {};
  return { ...stored, ...upright, colourSpace, orientation };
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
  return openBitmap(name, bitmap, options);
}
