// Finds the resize that lets a file be decoded at another size, and restates the steps for the pixels that then come.

import type { PixelBuffer, Rectangle } from '../buffers/pixel-buffer.js';
import type { OpenImage, SizeHint } from '../codecs/index.js';
import { type Placed, type Turn, turned } from '../codecs/orientations.js';
import { hasLineAtEdge } from './edge-lines.js';
import { placedInSource } from './frames.js';
import { scaling } from './mapping.js';
import type { Insets, Size } from './picture.js';
import type { Demand, Move, Step } from './step.js';
import { crop } from './steps/geometry.js';

export interface FirstResize {
  readonly hint: SizeHint;
  /** For an SVG that is drawn as hinted. */
  readonly stepsWhenDrawn: readonly Step[];
  /** For upright pixels that were decoded smaller. Gives nothing if that would show, or their size is not as asked. */
  stepsFor(pixels: PixelBuffer, smaller: Placed): readonly Step[] | undefined;
}

/**
 * A decoder's own shrinking averages encoded values, so the chain is left at least this much to do. Measured on photos:
 * that is 2 to 4 dB nearer than sharp to the shrink of every pixel, and leaving 2 would gain 2 to 3 dB more.
 */
const LEAST_SHRINK_AFTER_DECODING = 1.25;
/** A crop's edges fall between decoded pixels, and the error there is to stay within one pixel of the result. */
const LEAST_SHRINK_AFTER_CROP = 2;
/** In decoded pixels: the decoder's filter brings what is cut away this far into a crop. */
const SEEPAGE = 0.5;
/** What the two ends of a side can lose to that and to rounding. */
const LOST_TO_CROP = 2 * (SEEPAGE + 1);

const isTurn = (move: Move): move is Turn => typeof move === 'string';
const movesOf = (steps: readonly Step[]): Move[] => steps.flatMap(({ moves = [] }) => moves);

export function transposes(steps: readonly Step[]): boolean {
  return movesOf(steps).filter((move) => move === 'transpose').length % 2 === 1;
}

function innerSize({ width, height, insets: [left, top, right, bottom] }: Placed): Size {
  return { width: width - left - right, height: height - top - bottom };
}

/** Gives nothing if the rectangle reaches outside, which its step will report. */
function cut(view: Placed, rectangle: Rectangle): Placed | undefined {
  const [left, top, right, bottom] = view.insets;
  const { width, height } = innerSize(view);
  const [across, down] = [width - rectangle.left - rectangle.width, height - rectangle.top - rectangle.height];
  if (across < 0 || down < 0) return undefined;
  return { ...view, insets: [left + rectangle.left, top + rectangle.top, right + across, bottom + down] };
}

/** The whole file as it lies after the moves, and the part of it that is left. */
function viewAfter({ width, height }: Size, moves: readonly Move[]): Placed | undefined {
  let view: Placed | undefined = { width, height, insets: [0, 0, 0, 0] };
  for (const move of moves) view &&= isTurn(move) ? turned(view, [move]) : cut(view, move);
  return view;
}

function leastSize(view: Placed, { size, needsEveryPixel }: Demand): Size {
  if (needsEveryPixel) return view;
  const isCropped = view.insets.some((inset) => inset > 0);
  const [margin, spare] = isCropped ? [LEAST_SHRINK_AFTER_CROP, LOST_TO_CROP] : [LEAST_SHRINK_AFTER_DECODING, 0];
  const shown = innerSize(view);
  const least = (side: keyof Size): number => ((margin * size[side] + spare) * view[side]) / shown[side];
  return { width: least('width'), height: least('height') };
}

/** Where the view lies in the decoded pixels. */
function scaledTo(decoded: Placed, view: Placed): Placed {
  const { width, height } = innerSize(decoded);
  const scales = [width / view.width, height / view.height];
  const [left, top, right, bottom] = view.insets.map((inset, side) => decoded.insets[side] + inset * scales[side % 2]);
  return { ...decoded, insets: [left, top, right, bottom] };
}

/** Keeps the decoded pixels that lie well within the cuts, and leaves the fractions to the resize. */
function cropAndResize(decoded: Placed, cuts: Insets, demand: Demand): Step {
  const edges = decoded.insets;
  const [left, top, right, bottom] = edges.map((edge, side) => (cuts[side] > 0 ? Math.ceil(edge + SEEPAGE) : 0));
  const resize = demand.step([edges[0] - left, edges[1] - top, edges[2] - right, edges[3] - bottom]);
  if (left + top + right + bottom === 0) return resize;
  const kept = { left, top, ...innerSize({ ...decoded, insets: [left, top, right, bottom] }) };
  return (picture) => resize(crop(picture, kept));
}

/** A first step for pixels that hold the whole file at another size, within these insets. */
function standingFor(file: Size, insets: Insets = [0, 0, 0, 0]): Step {
  return (picture) => {
    const { width, height } = innerSize({ ...picture.frame, insets });
    const [across, down] = [file.width / width, file.height / height];
    return placedInSource(picture, scaling([across, down], [-insets[0] * across, -insets[1] * down]));
  };
}

export function firstResize(file: OpenImage, steps: readonly Step[]): FirstResize | undefined {
  const index = steps.findIndex(({ atAnyScale, moves }) => !(file.isVector ? atAnyScale : moves));
  if (index < 0) return undefined;
  const before = steps.slice(0, index);
  const moves = movesOf(before);
  const view = viewAfter(file, moves);
  const demand = view && steps[index].forSource?.(innerSize(view));
  if (!demand) return undefined;

  const upright = ({ width, height }: Size): Size =>
    transposes(before) ? { width: height, height: width } : { width, height };
  const least = upright(leastSize(view, demand));
  return {
    hint: { atLeastWidth: least.width, atLeastHeight: least.height, exact: upright(demand.size) },
    stepsWhenDrawn: [standingFor(file), ...steps.with(index, demand.step())],
    stepsFor(pixels, smaller) {
      if (pixels.width !== smaller.width || pixels.height !== smaller.height) return undefined;
      const turns = moves.filter(isTurn);
      const decoded = scaledTo(turned(smaller, turns), view);
      if (hasLineAtEdge(pixels, turned(decoded, turns.toReversed()).insets)) return undefined;
      const resize = cropAndResize(decoded, view.insets, demand);
      const turning = before.filter((step) => step.moves?.every(isTurn));
      return [standingFor(file, smaller.insets), ...turning, resize, ...steps.slice(index + 1)];
    },
  };
}
