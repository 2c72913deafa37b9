// Makes an edit of a shrunk photo. The work is a row of stages, each a program of its own that keeps its last result,
// so a slider runs only the stages from its own onwards, and a costly stage is skipped while it is neutral.

import type { BufferArgument, PixelBuffer } from 'ambrotype';
import { type Chain, type Cube, image } from 'ambrotype/image';
import type { Target } from '../../shared/target-switch.js';
import type { Edit } from '../model/edit.js';
import { isEqual, startsWith } from '../model/equal.js';
import { UNCROPPED, placementOf } from '../model/framing.js';
import type { Stroke } from '../model/locals.js';
import { OWN_COLOURS, readLut } from './files.js';
import { heal } from './healing.js';
import { LocalStage } from './local-stage.js';
import { Masks } from './masks.js';
import { Memo } from './memo.js';
import { chainOf, clarify, denoise, grade, sharpen, straightenAndCrop, turn } from './steps.js';

/** Clarity works on detail up to about this size, in whatever pixels it is given. */
const CLARITY_SIGMA = 37;
/** So on a shrunk photo it reaches too far, and this takes the broad part of its change back out. */
const WITHOUT_BROAD_CHANGE = `
  import "blur"
  import "colour"
  def step(src, w, h, before, sigma) = {
    change(x, y, c) = (luma_at(src, x, y) - luma_at(before, x, y) / 255) * src(x, y, 3)
    let broad = wide_gaussian(change, w, h, clamp(sigma, 3, 1000))
    fine(x, y, c) = src(x, y, c) - broad(x, y, 0)
    fine
  }`;
/** A bright halo adds more light than a dark one takes, and that is all that shows of those too fine for the screen. */
const WITH_LIGHT_OF_HALOS = `
  import "colour"
  import "sharpen"
  def step(src, w, h, before, share) = {
    halo(x, y, c) = abs(luma_at(src, x, y) - luma_at(before, x, y) / 255) * src(x, y, 3)
    let glow = box3(halo, w, h)
    lit(x, y, c) = src(x, y, c) + share * glow(x, y, 0)
    lit
  }`;
/** Measured against shrunk exports: the best share is about 0.2 at a scale of 0.3, and under 0.1 at 0.6. */
const HALO_FALLOFF = 4;

/** Every stage takes and gives RGBA, so that none is compiled again when the one before it is skipped. */
export function toRgba(chain: Chain, out?: BufferArgument): Promise<PixelBuffer> {
  return chain.ensureAlpha().toPixels({ out, ...OWN_COLOURS });
}

/** `chain` starts from `pixels`. */
function clarifyShrunk(chain: Chain, pixels: PixelBuffer, amount: number, scale: number): Chain {
  const clear = clarify(chain, amount);
  if (scale === 1) return clear;
  const sigma = (CLARITY_SIGMA * scale) / Math.sqrt(1 - scale * scale);
  return clear.apply(WITHOUT_BROAD_CHANGE, { before: pixels, sigma });
}

/** `chain` starts from `pixels`. */
function sharpenShrunk(chain: Chain, pixels: PixelBuffer, sliders: Edit['sliders'], scale: number): Chain {
  const sharp = sharpen(chain, sliders.sharpen, sliders.sharpenRadius, scale);
  if (scale === 1) return sharp;
  return sharp.apply(WITH_LIGHT_OF_HALOS, { before: pixels, share: (1 - scale) ** HALO_FALLOFF });
}

export interface Developed {
  /** Framed alike, but with no other change. */
  readonly before: PixelBuffer;
  readonly after: PixelBuffer;
  readonly masks: Masks;
}

export class Developer {
  readonly #cube = new Memo<Cube>();
  readonly #localStage = new Memo<LocalStage>();
  readonly #stages = new Map<string, Memo<PixelBuffer>>();
  #healed: { shrunk: PixelBuffer; strokes: readonly Stroke[]; pixels: PixelBuffer } | undefined;

  constructor(readonly target: Target) {}

  /** `shrunk` is the whole photo in RGBA, at `scale` of its size. The result goes into `spare`, if it fits. */
  async develop(shrunk: PixelBuffer, scale: number, edit: Edit, spare?: Uint8ClampedArray): Promise<Developed> {
    const { photo, framing, sliders, locals, lut } = edit;
    const before = await this.#frame('before', shrunk, edit);
    let pixels = edit.healing.length > 0 ? await this.#frame('healed', await this.#heal(shrunk, edit), edit) : before;

    const soFar = (): Chain => chainOf(pixels, photo, this.target);
    const unlessNeutral = async (name: 'denoise' | 'clarity' | 'sharpen', chain: () => Chain): Promise<void> => {
      const radius = name === 'sharpen' && sliders.sharpenRadius;
      if (sliders[name] !== 0) pixels = await this.#stage(name, [pixels, sliders[name], radius, scale], chain);
    };
    await unlessNeutral('denoise', () => denoise(soFar(), sliders.denoise, scale));
    await unlessNeutral('clarity', () => clarifyShrunk(soFar(), pixels, sliders.clarity, scale));
    await unlessNeutral('sharpen', () => sharpenShrunk(soFar(), pixels, sliders, scale));

    const newMasks = (): Masks => new Masks(before, placementOf(photo, framing, shrunk));
    const localStage = await this.#localStage.get([before], () => new LocalStage(newMasks(), this.target));
    pixels = await localStage.apply(pixels, locals);

    const cube = lut && (await this.#cube.get([lut.id], () => readLut(lut)));
    const graded = grade(image(pixels, { target: this.target }), edit, cube, scale);
    const { width, height, colorSpace } = pixels;
    const out = spare?.length === pixels.data.length ? { data: spare, width, height, colorSpace } : undefined;
    return { before, after: await toRgba(graded, out), masks: localStage.masks };
  }

  #stage(name: string, key: readonly unknown[], chain: () => Chain): Promise<PixelBuffer> {
    const memo = this.#stages.get(name) ?? new Memo<PixelBuffer>();
    this.#stages.set(name, memo);
    return memo.get(key, () => toRgba(chain()));
  }

  /** Another stroke is added to the last result, in place. A new view of it tells the later stages to run again. */
  async #heal(shrunk: PixelBuffer, { photo, healing: strokes }: Edit): Promise<PixelBuffer> {
    const last = this.#healed;
    const isContinued = last?.shrunk === shrunk && startsWith(strokes, last.strokes);
    const added = strokes.slice(isContinued ? last.strokes.length : 0);
    if (isContinued && added.length === 0) return last.pixels;
    this.#healed = undefined;
    const pixels = isContinued ? last.pixels.crop(0, 0, shrunk.width, shrunk.height) : await toRgba(image(shrunk));
    await heal(pixels, photo, added);
    this.#healed = { shrunk, strokes, pixels };
    return pixels;
  }

  async #frame(name: string, pixels: PixelBuffer, { photo, framing }: Edit): Promise<PixelBuffer> {
    const { quarterTurns, isMirrored, straighten, crop } = framing;
    const turning = (): Chain => turn(image(pixels, { target: this.target }), framing);
    const isUpright = quarterTurns === 0 && !isMirrored;
    const turned = isUpright
      ? pixels
      : await this.#stage(`${name}, turned`, [pixels, quarterTurns, isMirrored], turning);
    if (straighten === 0 && isEqual(crop, UNCROPPED)) return turned;
    return this.#stage(`${name}, cropped`, [turned, straighten, crop], () =>
      straightenAndCrop(chainOf(turned, photo, this.target), turned, framing),
    );
  }
}
