// A chain's result as a model takes it.

import { createArray } from '../buffers/element-types.js';
import { MAX_CHANNELS } from '../buffers/geometry.js';
import { AmbrotypeError } from '../errors.js';
import { type Rule, checkOptions, oneOf } from '../options.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import { type Code, type Manner, tuple } from './draft.js';
import { withDrafted } from './job.js';
import { IDENTITY, type Mapping, type Point } from './mapping.js';
import { Picture } from './picture.js';
import { COEFFICIENT, either, listOf, real } from './quantity.js';
import { toPixels } from './results.js';
import type { Recipe } from './source.js';
import { flatten } from './steps/layers.js';
import { greyscale } from './steps/tone.js';

export interface TensorOptions extends RunOptions {
  /** `'chw'`, the default, has one channel after another. */
  readonly layout?: 'chw' | 'hwc';
  /** Grey, RGB or RGBA. By default, as many as `mean` or `std` lists, or 1 if a step makes grey, or else 3. */
  readonly channels?: 1 | 3 | 4;
  /** Each value becomes `(value - mean) / std`, where white is 1. */
  readonly mean?: number | readonly number[];
  readonly std?: number | readonly number[];
}

export interface Tensor {
  readonly data: Float32Array;
  /** In the order of `layout`. */
  readonly shape: readonly [number, number, number];
  /** The tensor's point (x, y) is the source's `scale * (x, y) + offset`. Missing if a step has turned or slanted it. */
  readonly scale?: Point;
  readonly offset?: Point;
  /** The same map for any chain: three rows that take (x, y, 1) to (u, v, d), for the source's (u / d, v / d). */
  readonly matrix: Mapping;
}

const COUNTS = [1, 3, 4];
const DEVIATION = real('deviation', 1e-9, 1e9);
const perChannel = (rule: Rule): Rule => either(rule, listOf(rule, COUNTS));
const RULES = {
  ...RUN_RULES,
  layout: oneOf('chw', 'hwc'),
  channels: { wanted: '1, 3 or 4', accepts: (value: unknown) => COUNTS.includes(value as number) },
  mean: perChannel(COEFFICIENT),
  std: perChannel(DEVIATION),
};

function channelsAskedFor({ channels, mean, std }: TensorOptions): number | undefined {
  const lengths = [mean, std].map((values) => (typeof values === 'object' ? values.length : undefined));
  const counts = new Set([channels, ...lengths].filter((count) => count !== undefined));
  if (counts.size <= 1) return [...counts].at(0);
  throw new AmbrotypeError('argument', `channels, mean and std must agree, but count ${[...counts].join(' and ')}`);
}

function withChannels(picture: Picture, channels: number): Picture {
  if (channels === MAX_CHANNELS) return picture.asRgb().ensuringAlpha();
  const opaque = flatten({})(picture);
  return channels === 1 ? greyscale(opaque) : opaque.asRgb();
}

function placeOf({ frame: { toSource: matrix = IDENTITY } }: Picture): Pick<Tensor, 'scale' | 'offset' | 'matrix'> {
  const [[across, slant, left], [rise, down, top], [...depths]] = matrix;
  const isUpright = slant === 0 && rise === 0 && depths.every((value, index) => value === IDENTITY[2][index]);
  const copy = structuredClone(matrix);
  return isUpright ? { scale: [across, down], offset: [left, top], matrix: copy } : { matrix: copy };
}

export async function toTensor(recipe: Recipe, manner: Manner, options: TensorOptions): Promise<Tensor> {
  checkOptions(options, RULES);
  const { layout = 'chw', mean = 0, std = 1, signal, onProgress } = options;
  // The shape goes by the chain, since a model takes the same whatever the file holds.
  const asked = channelsAskedFor(options);
  const [means, deviations] = [mean, std].map((given) => {
    const values = [given].flat();
    return Array.from({ length: MAX_CHANNELS }, (_, channel) => values[channel % values.length]);
  });
  return withDrafted(recipe, manner, signal, async (drafted) => {
    const isMadeGrey = drafted.picture.isGrey && recipe.steps.some(({ makesGrey }) => makesGrey);
    const picture = withChannels(drafted.picture, asked ?? (isMadeGrey ? 1 : 3));
    const { draft, frame, channels } = picture;
    const floats = picture.store('f32');
    // A model has never seen a filter's overshoot, which a file cannot hold.
    const values: Code = drafted.sourceType === 'f32' ? floats : draft.call('pixels.clipped', floats);
    const settings = [tuple(draft.params(COEFFICIENT, means)), tuple(draft.params(DEVIATION, deviations))];
    const stage = draft.call('pixels.standardized', values, ...settings);

    const { width, height } = frame;
    const data = createArray('f32', width * height * channels, 'the tensor') as Float32Array;
    const stride = layout === 'chw' ? [1, width, width * height] : [channels, channels * width, 1];
    const out = { data, shape: [width, height, channels], stride };
    await toPixels(Picture.stored(draft, { stage, type: 'f32' }, channels, frame), 'f32', { out, signal, onProgress });
    const shape = layout === 'chw' ? ([channels, height, width] as const) : ([height, width, channels] as const);
    return { data, shape, ...placeOf(picture) };
  });
}
