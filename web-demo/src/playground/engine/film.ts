// Flattens a trace onto one grid for each stage, and cuts it into steps of one vector each.

import type { Trace, TracedStage } from 'ambrotype';
import { Mark, MARK_WORDS, type Film, type Grid } from '../animation/marks.js';
import { acrossOf } from './peek.js';

const MOST_CELLS = 1 << 16;

function gridOf(stage: TracedStage): Grid | undefined {
  const { name, computed, isBoundary, region } = stage;
  if (!region || (isBoundary && computed === 'inline')) return undefined;
  const across = acrossOf(stage);
  const [left = 0, top = 0] = region.min.slice(across);
  const [right = 0, bottom = 0] = region.max.slice(across);
  const [width, height] = [right - left + 1, bottom - top + 1];
  return width * height > MOST_CELLS ? undefined : { name, computed, left, top, width, height };
}

/** A stage with more than two dimensions is filmed at the first value of the others, such as channel 0. */
export function filmOf({ stages, events }: Trace, hasPoints: boolean): Film {
  const candidates = stages.map(gridOf);
  const grids = candidates.filter((grid) => grid !== undefined);
  const gridIndices = candidates.map((grid) => (grid ? grids.indexOf(grid) : -1));
  const acrosses = stages.map(acrossOf);
  const words: number[] = [];
  const stepEnds = [0];
  let vectorStage = -1;
  /** Where the last point of the vector in hand ends. What follows it prepares the next step. */
  let vectorEnd = 0;
  const endStep = (end: number): void => {
    if (end > stepEnds[stepEnds.length - 1]) stepEnds.push(end);
  };

  for (const event of events) {
    const { stage, kind } = event;
    const grid = candidates[stage];
    const across = acrosses[stage];
    const cellOf = (point: readonly number[]): number[] => [
      (point.at(across) ?? 0) - (grid?.left ?? 0),
      (point.at(across + 1) ?? 0) - (grid?.top ?? 0),
    ];
    const isFilmed = (point: readonly number[]): boolean =>
      point.every((value, d) => d === across || d === across + 1 || value === stages[stage].region?.min[d]);
    const add = (mark: number, cell = [0, 0], last = cell): void => {
      words.push(mark, gridIndices[stage], ...cell, ...last);
    };

    if (kind === 'vector') {
      endStep(vectorEnd);
      vectorStage = stage;
    } else if (kind === 'task' || kind === 'taskEnd') {
      add(Mark[kind]);
    } else if (grid && kind === 'keep' && isFilmed(event.min)) {
      add(hasPoints ? Mark.keep : Mark.fill, cellOf(event.min), cellOf(event.max));
      if (!hasPoints) endStep(words.length / MARK_WORDS);
    } else if (grid && (kind === 'keep' || kind === 'discard')) {
      add(Mark.discard);
    } else if (grid && 'point' in event && isFilmed(event.point)) {
      add(Mark[event.kind], cellOf(event.point));
      if (kind === 'compute' && stage === vectorStage) vectorEnd = words.length / MARK_WORDS;
    }
  }
  endStep(vectorEnd);
  stepEnds.push(words.length / MARK_WORDS);
  return { grids, marks: Int32Array.from(words), stepEnds, hasPoints };
}
