// Cuts away a plain border.

import type { Rectangle } from '../../buffers/pixel-buffer.js';
import { checkOptions } from '../../options.js';
import { COLOUR, type Colour, type Rgba, ableToShow, toRgba, weightedColour } from '../colours.js';
import { itemOf } from '../draft.js';
import { withCutNoted } from '../frames.js';
import type { Picture, Size } from '../picture.js';
import { WHITE } from '../planes.js';
import { FLAG, LONGEST_SIDE, real, whole } from '../quantity.js';
import { readBack, toFloats } from '../results.js';
import type { Step } from '../step.js';
import { crop } from './geometry.js';
import { overAllFrames } from './measuring.js';

export interface TrimOptions {
  /** By default, that of the top left pixel. */
  readonly background?: Colour;
  /** In levels from 0 to 255. */
  readonly threshold?: number;
  /** Keeps specks, and lines of one pixel. */
  readonly lineArt?: boolean;
  /** How many pixels of the border to leave. */
  readonly margin?: number;
}

interface Border {
  readonly background?: Rgba;
  readonly threshold: number;
  readonly lineArt: boolean;
}

/** Left, top, right and bottom. Of nothing, the first two lie beyond the others. */
type Box = Float32Array;

const RULES = {
  background: COLOUR,
  threshold: real('threshold', 0, Infinity),
  lineArt: FLAG,
  margin: whole('margin', 0, LONGEST_SIDE),
};
const WHOLE_THRESHOLD = whole('threshold', 0, 255);
const THRESHOLD = real('threshold', 0, 2 ** 17);
/** In levels: more than floats are out by, and less than a step of 16 bits. */
const ROUNDING = 0.002;

async function contentOf(original: Picture, { background, threshold, lineArt }: Border): Promise<Box> {
  const { isForGpu, signal } = original.draft;
  const copy = isForGpu ? await readBack(original, 'u16', { signal }) : original;
  const picture = background ? ableToShow(copy, background) : copy;
  const { draft, frame, channels } = picture;
  const { stage, white } = picture.weighted('srgb');
  const given = background && weightedColour(picture, background);
  const levels = Math.min(threshold, WHITE.u8);
  const border =
    white === WHITE.u8
      ? [given ? draft.call('pixels.to_bytes', given) : stage, draft.param(WHOLE_THRESHOLD, Math.floor(levels))]
      : [
          given ? draft.call('pixels.scaled', given, white) : stage,
          draft.param(THRESHOLD, ((levels + ROUNDING) * white) / WHITE.u8),
        ];
  const box = draft.call('interest.content_box', stage, frame.w, frame.h, channels, ...border, lineArt);
  return toFloats(draft, itemOf(`${box}()`, 4), 4);
}

const outermost = (first: number, second: number, side: number): number =>
  side < 2 ? Math.min(first, second) : Math.max(first, second);

function rectangleAround(box: Box, margin: number, { width, height }: Size): Rectangle {
  if (box[0] >= box[2]) return { left: 0, top: 0, width, height };
  const [left, top] = [Math.max(box[0] - margin, 0), Math.max(box[1] - margin, 0)];
  const [right, bottom] = [Math.min(box[2] + margin, width), Math.min(box[3] + margin, height)];
  return { left, top, width: right - left, height: bottom - top };
}

export function trim(options: number | TrimOptions): Step {
  if (typeof options === 'number') return trim({ threshold: options });
  checkOptions(options, RULES);
  const { threshold = 10, lineArt = false, margin = 0 } = options;
  const background = options.background === undefined ? undefined : toRgba(options.background);
  const measure = (copy: Picture): Promise<Box> => contentOf(copy, { background, threshold, lineArt });
  const step: Step = async (picture) => {
    const kept = rectangleAround(await overAllFrames(picture, measure, outermost), margin, picture.frame);
    return withCutNoted(crop(picture, kept), 'trim', kept);
  };
  return Object.assign(step, { keepsColours: true });
}
