// The preview's stage of local edits. It keeps its result, and after a brush stroke makes only the rows that changed.

import type { PixelBuffer } from 'ambrotype';
import { image } from 'ambrotype/image';
import type { Target } from '../../shared/target-switch.js';
import { isEqual } from '../model/equal.js';
import type { LocalEdit } from '../model/locals.js';
import { OWN_COLOURS } from './files.js';
import type { Masks } from './masks.js';
import { applyLocals } from './steps.js';

export class LocalStage {
  /** What the result was made from, but for the masks, which know their own changes. */
  #key: unknown;
  #result: PixelBuffer | undefined;

  constructor(
    readonly masks: Masks,
    readonly target: Target,
  ) {}

  /** `pixels` are RGBA, of the masks' size. The result is overwritten by the next call. */
  async apply(pixels: PixelBuffer, locals: readonly LocalEdit[]): Promise<PixelBuffer> {
    const { masks, changed } = await this.masks.update(locals);
    const key = [pixels, locals.map(({ id, sliders }) => [id, sliders])];
    // Whole rows are laid out as the whole picture is, and so need no other code.
    const { top, height } = isEqual(key, this.#key) ? changed : { top: 0, height: pixels.height };
    const rows = (whole: PixelBuffer): PixelBuffer => whole.crop(0, top, pixels.width, height);
    this.#key = undefined;
    if (locals.length === 0) return pixels;

    this.#result ??= await image(pixels).toPixels(OWN_COLOURS);
    if (height > 0) {
      const chain = applyLocals(image(rows(pixels), { target: this.target }), locals, masks.map(rows));
      await chain.toPixels({ out: rows(this.#result), ...OWN_COLOURS });
    }
    this.#key = key;
    return this.#result;
  }
}
