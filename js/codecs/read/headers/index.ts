// Reads what a file says of itself, the same in Node and in browsers, and decodes no pixel.

import { DEFAULT_LIMIT_PIXELS } from '../opened.js';
import { sniffFormat } from '../sniff.js';
import { avifHeader } from './avif.js';
import { bmpHeader } from './bmp.js';
import { gifHeader } from './gif.js';
import type { Header, HeaderOptions } from './header.js';
import { jpegHeader } from './jpeg.js';
import { pngHeader } from './png.js';
import { tiffHeader } from './tiff.js';
import { webpHeader } from './webp.js';

type Reader = (bytes: Uint8Array, options: HeaderOptions) => Header | Promise<Header>;

const READERS: Partial<Record<string, Reader>> = {
  AVIF: avifHeader,
  BMP: bmpHeader,
  GIF: gifHeader,
  JPEG: jpegHeader,
  PNG: pngHeader,
  TIFF: tiffHeader,
  WebP: webpHeader,
};

export async function readHeader(bytes: Uint8Array, options: Partial<HeaderOptions> = {}): Promise<Header> {
  const { frame = 0, limitPixels = DEFAULT_LIMIT_PIXELS } = options;
  const format = sniffFormat(bytes);
  try {
    return { format, ...(await READERS[format ?? '']?.(bytes, { frame, limitPixels })) };
  } catch (error) {
    if (error instanceof RangeError) return { format, isTruncated: true };
    throw error;
  }
}
