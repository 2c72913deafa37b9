// Turns an edit into steps of the image chain. The preview and the export both use these, in the order written.
// `scale` is the size of the pixels at hand over the photo's own.

import { type Chain, type Cube, image } from 'ambrotype/image';
import type { PixelBuffer } from 'ambrotype';
import type { Target } from '../../shared/target-switch.js';
import type { Edit, PhotoFacts } from '../model/edit.js';
import { type Framing, SAMPLING_REACH, type Size, cropInPixels } from '../model/framing.js';
import type { LocalEdit } from '../model/locals.js';
import { LOCAL_SLIDERS } from '../model/sliders.js';
import LOCALS from './programs/locals.ambro?raw';

/** Any narrower, and a Gaussian no longer reaches the next pixel as it should. */
const LEAST_SIGMA = 0.6;
const STRONGEST_SHARPENING = 3;
/** In levels: how far the Whites and Blacks sliders move their ends of the scale. */
const END_TRAVEL = 50;

/** Decoded photos always have alpha, which costs time wherever pixels mix. */
export function chainOf(pixels: PixelBuffer, { isOpaque }: Pick<PhotoFacts, 'isOpaque'>, target: Target): Chain {
  const chain = image(pixels, { target });
  return isOpaque ? chain.removeAlpha() : chain;
}

export function turn(chain: Chain, { quarterTurns, isMirrored }: Framing): Chain {
  return chain.rotate(90 * quarterTurns).flop(isMirrored);
}

/** `size` is that of the chain so far. */
export function straightenAndCrop(chain: Chain, size: Size, framing: Framing): Chain {
  if (framing.straighten === 0) return chain.extract(cropInPixels(size, framing));
  const [top, bottom, left, right] = Array<number>(4).fill(SAMPLING_REACH);
  return chain
    .extend({ top, bottom, left, right, extendWith: 'copy' })
    .rotate(framing.straighten, { interpolator: 'bicubic' })
    .extract(cropInPixels(size, framing));
}

/** Shrinking has already averaged away part of the noise. */
export function denoise(chain: Chain, strength: number, scale: number): Chain {
  return chain.denoise((strength / 100) * scale);
}

export function clarify(chain: Chain, amount: number): Chain {
  return chain.clarity(amount / 100);
}

/** Where the radius cannot shrink any further, the amount does: a narrow mask's effect goes with its square. */
export function sharpen(chain: Chain, strength: number, radius: number, scale: number): Chain {
  const sigma = Math.max(radius * scale, LEAST_SIGMA);
  const amount = STRONGEST_SHARPENING * (strength / 100) * ((radius * scale) / sigma) ** 2;
  // Shrinking averages light, in which a thin dark halo counts for little.
  return chain.sharpen({ sigma, amount, m1: 1, m2: 1, y2: 20, y3: 20 * scale });
}

/** There must be at least one, and a mask for each. */
export function applyLocals(chain: Chain, locals: readonly LocalEdit[], masks: PixelBuffer[]): Chain {
  const data = Float32Array.from(locals.flatMap(({ sliders }) => LOCAL_SLIDERS.map((name) => sliders[name])));
  const sliders = { data, shape: [LOCAL_SLIDERS.length, locals.length], stride: [1, LOCAL_SLIDERS.length] };
  return chain.apply(LOCALS, { masks, sliders, count: locals.length });
}

/** A step is given only the arguments that it asks for. */
function applyOwnStep(chain: Chain, text: string, offered: Record<string, number>): Chain {
  const head = /\bdef\s+step\s*\(([^)]*)/.exec(text.replace(/\/\/.*/g, ''));
  const asked: readonly string[] = head?.[1].match(/\w+/g) ?? [];
  return chain.apply(text, Object.fromEntries(Object.entries(offered).filter(([name]) => asked.includes(name))));
}

/**
 * Every slider's step is here even when it is neutral, so that moving one leaves the program as it is.
 * Those that treat each value alone come first, where the chain folds them into one small table.
 */
export function grade(chain: Chain, { sliders, curves, step }: Edit, cube: Cube | undefined, scale: number): Chain {
  const [black, white] = [(-END_TRAVEL * sliders.blacks) / 100, 255 - (END_TRAVEL * sliders.whites) / 100];
  const gain = 255 / (white - black);
  let graded = chain
    .whiteBalance({ temperature: sliders.temperature / 100, tint: sliders.tint / 100 })
    .exposure(sliders.exposure)
    .contrast(2 ** (sliders.contrast / 125))
    .linear(gain, -black * gain)
    .curves(curves)
    .highlights(sliders.highlights / 100)
    .shadows(sliders.shadows / 100)
    .vibrance(sliders.vibrance / 100)
    .saturation(1 + sliders.saturation / 100)
    .hue(sliders.hue);
  if (cube) graded = graded.lut(cube, { strength: sliders.lutStrength / 100 });
  if (step !== undefined) graded = applyOwnStep(graded, step, { amount: sliders.stepAmount / 100, scale });
  return graded.vignette(sliders.vignette / 100).grain((sliders.grain / 100) * scale);
}
