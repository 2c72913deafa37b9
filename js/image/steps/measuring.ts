// For steps that measure the picture before they can say what to keep of it.

import { measured } from '../animation.js';
import type { Picture } from '../picture.js';

/** `measure` gets a copy of each frame that it may end and run. `combine` joins two frames' values at one index. */
export function overAllFrames(
  picture: Picture,
  measure: (copy: Picture) => Promise<Float32Array>,
  combine: (first: number, second: number, index: number) => number,
): Promise<Float32Array> {
  return measured(picture, async (copies) => {
    let soFar: Float32Array = new Float32Array();
    for await (const copy of copies) {
      const values = await measure(copy);
      soFar = soFar.length === 0 ? values : soFar.map((value, index) => combine(value, values[index], index));
    }
    return soFar;
  });
}
