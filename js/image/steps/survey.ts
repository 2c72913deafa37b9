// Steps that go by the histogram of luma. Its sums need 64 bits, so a chain on the GPU has wasm make them.

import { AmbrotypeError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import type { Code } from '../draft.js';
import type { Picture, Step } from '../picture.js';
import { COEFFICIENT, SHARE, real } from '../quantity.js';
import { readBack, toFloats } from '../results.js';

/** Percentiles. */
export interface NormaliseOptions {
  readonly lower?: number;
  readonly upper?: number;
}

const PERCENTILE = real('percentile', 0, 100);
const LEVELS = 256;

function lumaOf(picture: Picture): Code {
  return picture.isGrey ? picture.colour() : picture.draft.call('colour.greyscale', picture.colour());
}

/** The arguments that say what to measure. */
function surveyOf(picture: Picture): Code[] {
  return [lumaOf(picture), picture.alpha(), picture.frame.w, picture.frame.h];
}

function readLumaBack(picture: Picture): Promise<Picture> {
  const copy = picture.fork();
  return readBack(copy.withGrey(lumaOf(copy), 'srgb'), 'f32', { signal: picture.draft.signal });
}

async function normaliseOnGpu(picture: Picture, shares: readonly number[]): Promise<Picture> {
  const luma = await readLumaBack(picture);
  const line = luma.draft.call('measure.normalising_line', ...surveyOf(luma), ...luma.draft.params(SHARE, shares));
  const [gain, offset] = await toFloats(luma.draft, `mux(k, ${line}()[0], ${line}()[1])`, 2);
  const args = picture.draft.params(COEFFICIENT, [gain, offset]);
  return picture.mapValues('srgb', (f) => picture.draft.call('tone.linear', f, ...args));
}

export function normalise(options: NormaliseOptions): Step {
  checkOptions(options, { lower: PERCENTILE, upper: PERCENTILE });
  const { lower = 1, upper = 99 } = options;
  if (upper <= lower) throw new AmbrotypeError('argument', `normalise needs upper (${upper}) above lower (${lower})`);
  const shares = [lower / 100, upper / 100];
  return (picture) => {
    if (picture.draft.isForGpu) return normaliseOnGpu(picture, shares);
    const args = [...surveyOf(picture), ...picture.draft.params(SHARE, shares)];
    return picture.mapValues('srgb', (f) => picture.draft.call('measure.normalise', f, ...args));
  };
}

async function equalizeOnGpu(picture: Picture): Promise<Picture> {
  const luma = await readLumaBack(picture);
  const shift = luma.draft.call('measure.equalizing_shifts', ...surveyOf(luma));
  const shifts = await toFloats(luma.draft, `${shift}(k)`, LEVELS);
  const table = picture.draft.input('shifts', shifts, 'f32', [String(LEVELS)]);
  return picture.withColour(picture.draft.call('measure.shift_by_grey', picture.colour(), lumaOf(picture), table));
}

export function equalize(picture: Picture): Picture | Promise<Picture> {
  if (picture.draft.isForGpu) return equalizeOnGpu(picture);
  return picture.withColour(picture.draft.call('measure.equalize', picture.colour(), ...surveyOf(picture)));
}
