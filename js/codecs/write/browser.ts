// Encodes with what browsers and their workers have.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import { breathe } from '../../host.js';
import { contextOfSize, release } from '../canvas.js';
import { mediaTypeOf } from '../formats.js';
import type { EncodeOptions } from './options.js';

const DEFAULT_QUALITY = 80;
/** Chromium crops a larger picture without a word. */
const LONGEST_WEBP_SIDE = 16383;
/** A few milliseconds of copying. */
const STRIP_PIXELS = 1 << 20;

export async function encodeInBrowser(
  pixels: PixelBuffer,
  { format, quality = DEFAULT_QUALITY }: EncodeOptions,
): Promise<Uint8Array> {
  const { width, height } = pixels;
  if (format === 'webp' && Math.max(width, height) > LONGEST_WEBP_SIDE) {
    throw new RangeError(`too large: no side of a WebP may be over ${LONGEST_WEBP_SIDE}`);
  }
  const type = mediaTypeOf(format);
  const context = contextOfSize(width, height, 'unorm8'); // A deeper canvas would write a 16-bit PNG.
  try {
    const rows = Math.ceil(STRIP_PIXELS / width);
    for (let top = 0; top < height; top += rows) {
      const strip = pixels.crop({ left: 0, top, width, height: Math.min(rows, height - top) });
      context.putImageData(strip.toImageData(), 0, top);
      await breathe();
    }
    const blob = await context.canvas.convertToBlob({ type, quality: quality / 100 });
    // A browser that cannot write a format gives PNG instead.
    if (blob.type !== type) throw new AmbrotypeError('unsupported', `this browser cannot write ${format}`);
    return new Uint8Array(await blob.arrayBuffer());
  } finally {
    release(context);
  }
}
