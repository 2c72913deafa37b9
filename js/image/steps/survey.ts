// Steps that go by the histogram of luma. Its sums need 64 bits, so a chain on the GPU has wasm make them.

import { AmbrotypeError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import { type Code, itemOf } from '../draft.js';
import type { Picture } from '../picture.js';
import { COEFFICIENT, SHARE, real } from '../quantity.js';
import { toFloats } from '../results.js';
import type { Step } from '../step.js';
import { lyingDown } from './turns.js';
import { fromSample } from './sample.js';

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

/** Whether the measuring is a run of its own, and no part of the picture's program. */
function measuresApart({ draft }: Picture): boolean {
  return draft.isForGpu || draft.setting.animated !== undefined;
}

function fromLuma<Answer>(picture: Picture, find: (luma: Picture) => Promise<Answer>): Promise<Answer> {
  return fromSample(picture, 'f32', (each) => each.withGrey(lumaOf(each), 'srgb'), find);
}

async function normaliseApart(picture: Picture, shares: readonly number[]): Promise<Picture> {
  const [gain, offset] = await fromLuma(picture, (luma) => {
    const line = luma.draft.call('measure.normalising_line', ...surveyOf(luma), ...luma.draft.params(SHARE, shares));
    return toFloats(luma.draft, itemOf(`${line}()`, 2), 2);
  });
  const args = picture.draft.params(COEFFICIENT, [gain, offset]);
  return picture.withColour(picture.draft.call('measure.stretch_grey', picture.colour(), lumaOf(picture), ...args));
}

export function normalise(options: NormaliseOptions): Step {
  checkOptions(options, { lower: PERCENTILE, upper: PERCENTILE });
  const { lower = 1, upper = 99 } = options;
  if (upper <= lower) throw new AmbrotypeError('argument', `normalise needs upper (${upper}) above lower (${lower})`);
  const shares = [lower / 100, upper / 100];
  return lyingDown((picture) => {
    if (measuresApart(picture)) return normaliseApart(picture, shares);
    const args = [...surveyOf(picture), ...picture.draft.params(SHARE, shares)];
    return picture.withColour(picture.draft.call('measure.normalise', picture.colour(), ...args));
  });
}

async function equalizeApart(picture: Picture): Promise<Picture> {
  const shifts = await fromLuma(picture, (luma) => {
    const shift = luma.draft.call('measure.equalizing_table', ...surveyOf(luma), STEPS);
    return toFloats(luma.draft, `${shift}(k)`, STEPS + 1);
  });
  const table = picture.draft.input('shifts', shifts, 'f32', [String(STEPS + 1)]);
  return picture.withColour(
    picture.draft.call('measure.shift_by_table', picture.colour(), lumaOf(picture), table, STEPS),
  );
}

export const equalize = lyingDown((picture) => {
  if (measuresApart(picture)) return equalizeApart(picture);
  return picture.withColour(picture.draft.call('measure.equalize', picture.colour(), ...surveyOf(picture)));
});
