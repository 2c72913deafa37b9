// Decodes and encodes with what browsers and their workers have.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, causedBy } from '../../errors.js';
import { contextOfSize, readBitmap, release } from './canvas.js';
import { type OpenImage, type OpenOptions, checkFrame, checkPixelCount, interleaved, mustPickFrame } from './codec.js';
import { type Format, mediaTypeOf } from './formats.js';
import { isAnimated, promisedSize, sniffFormat, undecodable } from './sniff.js';

const READABLE = ['JPEG', 'PNG', 'GIF', 'WebP', 'AVIF', 'BMP'];
const DEFAULT_QUALITY = 80;
const STRAIGHT = { premultiplyAlpha: 'none' } as const;

/** Takes the pixels at once, so that no bitmap is left for the caller to close. */
function openBitmap(name: string, bitmap: ImageBitmap, limitPixels: number | undefined, isOpaque = false): OpenImage {
  const { width, height } = bitmap;
  try {
    checkPixelCount(name, width, height, limitPixels);
    const pixels = interleaved('u8', readBitmap(bitmap, isOpaque), [width, height, 4]);
    return { width, height, decode: () => Promise.resolve(pixels) };
  } catch (error) {
    if (error instanceof AmbrotypeError) throw error;
    throw causedBy('io', `cannot read the pixels of ${name}`, error);
  } finally {
    bitmap.close();
  }
}

async function laterFrame(name: string, bytes: Uint8Array, frame: number): Promise<ImageBitmap> {
  if (typeof ImageDecoder !== 'function') {
    throw new AmbrotypeError('unsupported', `without ImageDecoder, this browser reads only frame 0 of ${name}`);
  }
  const decoder = new ImageDecoder({ data: bytes, type: mediaTypeOf(sniffFormat(bytes) ?? '') });
  try {
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    checkFrame(name, frame, decoder.tracks.selectedTrack?.frameCount ?? 1);
    const { image } = await decoder.decode({ frameIndex: frame });
    return await createImageBitmap(image, STRAIGHT).finally(() => {
      image.close();
    });
  } finally {
    decoder.close();
  }
}

export async function openInBrowser(
  name: string,
  bytes: Uint8Array,
  { frame, limitPixels }: OpenOptions,
): Promise<OpenImage> {
  checkPixelCount(name, ...promisedSize(bytes), limitPixels);
  if (!isAnimated(bytes)) checkFrame(name, frame ?? 0, 1);
  else if (frame === undefined) throw mustPickFrame(name);
  const decoding = frame ? laterFrame(name, bytes, frame) : createImageBitmap(new Blob([bytes.slice()]), STRAIGHT);
  const bitmap = await decoding.catch((error: unknown) => {
    throw error instanceof AmbrotypeError ? error : undecodable(name, bytes, READABLE, error);
  });
  return openBitmap(name, bitmap, limitPixels, sniffFormat(bytes) === 'JPEG');
}

export async function openDrawable(
  source: ImageBitmapSource,
  { frame = 0, limitPixels }: OpenOptions,
): Promise<OpenImage> {
  const name = 'the image';
  checkFrame(name, frame, 1);
  let bitmap: ImageBitmap;
  try {
    if ('decode' in source) await source.decode(); // An <img> may still be loading.
    bitmap = await createImageBitmap(source, STRAIGHT);
  } catch (error) {
    throw causedBy('format', `${name} is broken, closed or empty`, error);
  }
  return openBitmap(name, bitmap, limitPixels);
}

export async function encodeInBrowser(
  pixels: PixelBuffer,
  format: Format,
  quality = DEFAULT_QUALITY,
): Promise<Uint8Array> {
  const { width, height } = pixels;
  const type = mediaTypeOf(format);
  const imageData = pixels.toImageData();
  let blob: Blob;
  try {
    const context = contextOfSize(width, height, 'unorm8'); // A deeper canvas would write a 16-bit PNG.
    context.putImageData(imageData, 0, 0);
    blob = await context.canvas.convertToBlob({ type, quality: quality / 100 }).finally(() => {
      release(context);
    });
  } catch (error) {
    throw causedBy('unsupported', `cannot encode ${width} x ${height} pixels as ${format}`, error);
  }
  // A browser that cannot write a format gives PNG instead.
  if (blob.type !== type) throw new AmbrotypeError('unsupported', `this browser cannot write ${format}`);
  return new Uint8Array(await blob.arrayBuffer());
}
