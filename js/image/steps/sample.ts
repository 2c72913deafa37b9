// One picture that stands for all frames of an animation, for the steps that count how common each colour is.

import { createArray } from '../../buffers/element-types.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { interleaved } from '../../codecs/read/opened.js';
import { type Measure, measured } from '../animation.js';
import { newFrame } from '../frames.js';
import type { Picture } from '../picture.js';
import type { PixelType } from '../planes.js';
import { LONGEST_SIDE, whole } from '../quantity.js';
import { forMeasuring, toPixels } from '../results.js';

/** Of so many, a percentile is off by less than a thousandth of the pixels. They take at most 16 MB. */
const MOST_PIXELS = 1 << 21;
const CELL = whole('cell', 1, LONGEST_SIDE, 4);
const SEED = whole('seed', 0, 2 ** 31 - 1);

/** One pixel from each cell of a grid, if the picture has more than `most`. */
function thinned(picture: Picture, most: number, seed: number): Picture {
  const { draft, frame } = picture;
  const share = most / (frame.width * frame.height);
  if (share >= 1) return picture;
  const down = Math.min(Math.ceil(Math.sqrt(1 / share)), frame.height);
  const across = Math.min(Math.ceil(1 / share / down), frame.width);
  const size = { width: Math.ceil(frame.width / across), height: Math.ceil(frame.height / down) };
  const args = [frame.w, frame.h, ...draft.params(CELL, [across, down]), draft.param(SEED, seed)];
  return picture.move((f) => draft.call('measure.thinned', f, ...args), newFrame(picture, size));
}

/**
 * Gives `find` the frames one below another, in a draft for wasm. `prepare` makes of each what is to be counted.
 * A still picture is taken whole.
 */
export function fromSample<Answer>(
  picture: Picture,
  type: PixelType,
  prepare: (picture: Picture) => Picture,
  find: (sample: Picture) => Promise<Answer>,
): Promise<Answer> {
  const { draft } = picture;
  const measure: Measure<Answer> = async (pictures, count) => {
    const parts: PixelBuffer[] = [];
    for await (const each of pictures) {
      const part = thinned(prepare(each), count > 1 ? MOST_PIXELS / count : Infinity, parts.length);
      parts.push(await toPixels(part, type, { signal: draft.signal }));
    }
    return find(forMeasuring(draft, stacked(parts, type)));
  };
  return measured(picture, measure);
}

function stacked(parts: readonly PixelBuffer[], type: PixelType): PixelBuffer {
  if (parts.length === 1) return parts[0];
  const [{ width, height, channels }] = parts;
  const length = width * height * channels;
  const data = createArray(type, length * parts.length, 'the sample') as Float32Array;
  parts.forEach((part, index) => {
    data.set(part.data as Float32Array, index * length);
  });
  return interleaved(type, data, [width, height * parts.length, channels]);
}
