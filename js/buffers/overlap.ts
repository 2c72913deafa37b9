// Whether views share bytes. The answer is exact, so interleaved and side-by-side views pass.

import { AmbrotypeError } from '../errors.js';
import { innermostFirst, show } from './geometry.js';
import { MatStore } from './opencv.js';
import type { View } from './view.js';

/** `step` times any whole number from `least` to `most`. */
interface Term {
  readonly step: number;
  least: number;
  most: number;
}

/** Strides so tangled that this many trials settle nothing count as overlapping. */
const MOST_TRIALS = 1e6;

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** A search from the largest step down, over only the multiples that the smaller steps could make good. */
function canSumTo(unsorted: readonly Term[], total: number): boolean {
  const terms: Term[] = [];
  for (const term of unsorted.toSorted((a, b) => a.step - b.step)) {
    const last = terms.at(-1);
    if (last?.step === term.step) {
      last.least += term.least;
      last.most += term.most;
    } else if (term.step > 0 && (term.least !== 0 || term.most !== 0)) {
      terms.push({ ...term });
    }
  }
  // Entry k describes the sums of the first k terms.
  const sums = [{ least: 0, most: 0, divisor: 0 }];
  for (const [index, { step, least, most }] of terms.entries()) {
    const below = sums[index];
    const divisor = greatestCommonDivisor(step, below.divisor);
    sums.push({ least: below.least + step * least, most: below.most + step * most, divisor });
  }
  let trials = 0;
  const search = (count: number, rest: number): boolean => {
    if (count === 0) return rest === 0;
    if (rest % sums[count].divisor !== 0) return false;
    const { step, least, most } = terms[count - 1];
    const below = sums[count - 1];
    const last = Math.min(most, Math.floor((rest - below.least) / step));
    for (let times = Math.max(least, Math.ceil((rest - below.most) / step)); times <= last; times++) {
      if (++trials > MOST_TRIALS || search(count - 1, rest - times * step)) return true;
    }
    return false;
  };
  return search(terms.length, total);
}

export function overlapsItself({ shape, stride, span }: View): boolean {
  if (span === 0) return false;
  const inner: Term[] = [];
  let reach = 0;
  for (const dimension of innermostFirst(stride)) {
    const step = Math.abs(stride[dimension]);
    const most = shape[dimension] - 1;
    if (most === 0) continue;
    if (step === 0 || (step <= reach && canSumTo([...inner, { step, least: 1, most }], 0))) return true;
    inner.push({ step, least: -most, most });
    reach += step * most;
  }
  return false;
}

/** Whether the stretches from each view's lowest byte to its highest meet. */
export function spansMeet(a: View, b: View): boolean {
  return a.memory === b.memory && Math.max(a.firstByte, b.firstByte) < Math.min(a.endByte, b.endByte);
}

/** Two SharedArrayBuffers can stand for the same memory, and nothing tells whether they do. */
function isForeignShared({ block, memory }: View): boolean {
  return !block && (memory as ArrayBufferLike)[Symbol.toStringTag] === 'SharedArrayBuffer';
}

/** Like `spansMeet`, but true where there is no telling. */
export function mayAlias(a: View, b: View): boolean {
  return a.memory === b.memory ? spansMeet(a, b) : isForeignShared(a) && isForeignShared(b);
}

/** Values that name the views' memory. Views that could share bytes have one in common, even if it has grown between. */
export function aliasesOf(views: readonly View[]): unknown[] {
  const aliases = [];
  for (const view of views) {
    aliases.push(isForeignShared(view) ? 'shared memory' : (view.block ?? view.memory));
    if (view.store instanceof MatStore) aliases.push(MatStore);
  }
  return aliases;
}

export function overlap(a: View, b: View): boolean {
  if (!spansMeet(a, b)) return false;
  const byteSteps = ({ shape, stride, elementBytes }: View): Term[] => [
    { step: 1, least: 0, most: elementBytes - 1 },
    ...shape.map((extent, dimension) => ({
      step: Math.abs(stride[dimension]) * elementBytes,
      least: 0,
      most: extent - 1,
    })),
  ];
  const negated = byteSteps(b).map(({ step, most }) => ({ step, least: -most, most: 0 }));
  return canSumTo([...byteSteps(a), ...negated], b.firstByte - a.firstByte);
}

export function checkOutputsApart(views: readonly View[]): void {
  for (let index = 0; index < views.length; index++) {
    const view = views[index];
    if (overlapsItself(view)) {
      const layout = `shape ${show(view.shape)} and stride ${show(view.stride)}`;
      throw new AmbrotypeError('argument', `the output ${view.name} overlaps itself, with ${layout}`);
    }
    for (let other = 0; other < index; other++) {
      if (overlap(views[other], view)) {
        throw new AmbrotypeError('argument', `the outputs ${views[other].name} and ${view.name} overlap`);
      }
    }
  }
}
