// Changes to a tone curve, whose inputs must go on rising.

import type { Curve } from 'ambrotype/image';
import { clamp } from '../../shared/clamp.js';

export const WHITE = 255;
export const LEAST_GAP = 4;

/** The same monotone cubic that the chain's `curves` puts through the points. */
export function levelAt(curve: Curve, input: number): number {
  const span = (index: number): number => clamp(index, 0, curve.length - 2);
  const run = (index: number): number => curve[span(index) + 1][0] - curve[span(index)][0];
  const secant = (index: number): number => (curve[span(index) + 1][1] - curve[span(index)][1]) / run(index);
  const slope = (index: number): number => {
    if (secant(index - 1) * secant(index) <= 0) return 0;
    const [before, after] = [2 * run(index) + run(index - 1), run(index) + 2 * run(index - 1)];
    return (before + after) / (before / secant(index - 1) + after / secant(index));
  };
  const start = span(curve.findLastIndex(([level]) => level <= input));
  const t = clamp((input - curve[start][0]) / run(start), 0, 1);
  const bend = (slope(start) - secant(start)) * (1 - t) - (slope(start + 1) - secant(start)) * t;
  return curve[start][1] + run(start) * t * (secant(start) + (1 - t) * bend);
}

export function withPointMoved(curve: Curve, index: number, input: number, output: number): Curve {
  const least = index > 0 ? curve[index - 1][0] + LEAST_GAP : 0;
  const most = index < curve.length - 1 ? curve[index + 1][0] - LEAST_GAP : WHITE;
  return curve.with(index, [clamp(Math.round(input), least, most), clamp(Math.round(output), 0, WHITE)]);
}

/** Where there is no room for another point, the one that is in the way moves instead. */
export function withPointAdded(curve: Curve, input: number, output: number): { curve: Curve; index: number } {
  const level = clamp(Math.round(input), 0, WHITE);
  const near = curve.findIndex(([other]) => Math.abs(other - level) < LEAST_GAP);
  const index = near >= 0 ? near : curve.filter(([other]) => other < level).length;
  const roomy = near >= 0 ? curve : curve.toSpliced(index, 0, [level, output]);
  return { curve: withPointMoved(roomy, index, level, output), index };
}

export function withoutPoint(curve: Curve, index: number): Curve {
  return curve.length > 2 ? curve.toSpliced(index, 1) : curve;
}

export function middleOfWidestGap(curve: Curve): number {
  const gaps = curve.slice(1).map(([input], index) => input - curve[index][0]);
  const widest = Math.max(...gaps);
  return Math.round(curve[gaps.indexOf(widest)][0] + widest / 2);
}
