// The healing brush. Each stroke is filled from its rim, in the order painted, and only the box round it is touched.

import type { PixelBuffer } from 'ambrotype';
import type { Photo } from '../model/edit.js';
import type { Stroke } from '../model/locals.js';
import { OWN_COLOURS } from './files.js';
import { boxOf, drawStroke, emptyMask } from './masks.js';
import { chainOf } from './steps.js';

/** In pixels: what is kept round a stroke to fill it from. */
const RIM = 4;

/** Changes `pixels`, which are the whole photo in RGBA, at any size. */
export async function heal(pixels: PixelBuffer, photo: Photo, strokes: readonly Stroke[]): Promise<void> {
  const placement = new DOMMatrix().scale(pixels.width / photo.width, pixels.height / photo.height);
  for (const stroke of strokes) {
    const box = boxOf(stroke, placement, RIM, pixels);
    if (box.width * box.height === 0) continue;
    const hole = await emptyMask(box);
    const inBox = new DOMMatrix().translate(-box.left, -box.top).multiply(placement);
    await drawStroke(hole, { ...stroke, feather: 0, erases: false }, inBox);
    const part = pixels.crop(box);
    const chain = chainOf(part, photo, 'wasm');
    await chain
      .inpaint(hole)
      .ensureAlpha()
      .toPixels({ out: part, ...OWN_COLOURS });
  }
}
