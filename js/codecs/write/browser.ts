// Encodes with what browsers and their workers have.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import { breathe } from '../../host.js';
import { contextOfSize, release } from '../canvas.js';
import { mediaTypeOf } from '../formats.js';
import { webpChunks } from '../webp-chunks.js';
import { type EncoderOptions, cannotHonour } from './encoder-options.js';
import type { EncodeOptions } from './options.js';

const DEFAULT_QUALITY = 80;
/** A few milliseconds of copying. */
const STRIP_PIXELS = 1 << 20;

/** A canvas takes only a quality. A delay and a loop are written around its frames. */
const HONOURED = ['quality', 'lossless', 'delay', 'loop'];
/** A browser does these as it sees fit. It does what no other switch asks for, so those may be turned off. */
const ITS_OWN_CHOICE = ['optimiseCoding', 'optimizeCoding', 'adaptiveFiltering'];

function checkHonoured(settings: EncoderOptions): void {
  for (const [name, value] of Object.entries(settings)) {
    const isOff = value === false && !ITS_OWN_CHOICE.includes(name);
    if (!isOff && !HONOURED.includes(name)) throw cannotHonour('a browser', name, value);
  }
}

/** Browsers write a lossless WebP at a quality of 1, and only then. */
function canvasQuality({ quality = DEFAULT_QUALITY, lossless }: EncoderOptions): number {
  return lossless ? 1 : Math.min(quality, lossless === false ? 99 : 100) / 100;
}

export async function encodeInBrowser(
  pixels: PixelBuffer,
  { format, settings = {} }: EncodeOptions,
): Promise<Uint8Array> {
  checkHonoured(settings);
  const { width, height } = pixels;
  const type = mediaTypeOf(format);
  const context = contextOfSize(width, height, 'unorm8'); // A deeper canvas would write a 16-bit PNG.
  try {
    const rows = Math.ceil(STRIP_PIXELS / width);
    for (let top = 0; top < height; top += rows) {
      const strip = pixels.crop({ left: 0, top, width, height: Math.min(rows, height - top) });
      context.putImageData(strip.toImageData(), 0, top);
      await breathe();
    }
    const blob = await context.canvas.convertToBlob({ type, quality: canvasQuality(settings) });
    // A browser that cannot write a format gives PNG instead.
    if (blob.type !== type) throw new AmbrotypeError('unsupported', `this browser cannot write ${format}`);
    const file = new Uint8Array(await blob.arrayBuffer());
    if (settings.lossless && !(format === 'webp' && [...webpChunks(file)].some((chunk) => chunk.type === 'VP8L'))) {
      throw cannotHonour('this browser', 'lossless', true);
    }
    return file;
  } finally {
    release(context);
  }
}
