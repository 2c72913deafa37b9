// Steps that go by the histogram of luma. Its sums need 64 bits, so a chain on the GPU has wasm make them.

import { AmbrotypeError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import type { Code } from '../draft.js';
import type { Picture } from '../picture.js';
import { COEFFICIENT, SHARE, real } from '../quantity.js';
import { readBack, toFloats } from '../results.js';
import type { Step } from '../step.js';
import { lyingDown } from './geometry.js';

/** Percentiles. */
export interface NormaliseOptions {
  readonly lower?: number;
  readonly upper?: number;
}

const PERCENTILE = real('percentile', 0, 100);
/** As in `equalize` of the standard library. */
const STEPS = 255 * 16;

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
  return picture.withColour(picture.draft.call('measure.stretch_grey', picture.colour(), lumaOf(picture), ...args));
}

export function normalise(options: NormaliseOptions): Step {
  checkOptions(options, { lower: PERCENTILE, upper: PERCENTILE });
  const { lower = 1, upper = 99 } = options;
  if (upper <= lower) throw new AmbrotypeError('argument', `normalise needs upper (${upper}) above lower (${lower})`);
  const shares = [lower / 100, upper / 100];
  return lyingDown((picture) => {
    if (picture.draft.isForGpu) return normaliseOnGpu(picture, shares);
    const args = [...surveyOf(picture), ...picture.draft.params(SHARE, shares)];
    return picture.withColour(picture.draft.call('measure.normalise', picture.colour(), ...args));
  });
}

async function equalizeOnGpu(picture: Picture): Promise<Picture> {
  const luma = await readLumaBack(picture);
  const shift = luma.draft.call('measure.equalizing_table', ...surveyOf(luma), STEPS);
  const shifts = await toFloats(luma.draft, `${shift}(k)`, STEPS + 1);
  const table = picture.draft.input('shifts', shifts, 'f32', [String(STEPS + 1)]);
  return picture.withColour(
    picture.draft.call('measure.shift_by_table', picture.colour(), lumaOf(picture), table, STEPS),
  );
}

export const equalize = lyingDown((picture) => {
  if (picture.draft.isForGpu) return equalizeOnGpu(picture);
  return picture.withColour(picture.draft.call('measure.equalize', picture.colour(), ...surveyOf(picture)));
});
