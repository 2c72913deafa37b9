// Steps that mirror a picture, or turn it by right angles.

import { ORIENTATIONS } from '../../codecs/orientations.js';
import { placedIn } from '../frames.js';
import { TRANSPOSITION, scaling } from '../mapping.js';
import type { Picture } from '../picture.js';
import { check, whole } from '../quantity.js';
import { type Step, idleIf, onlyMoving } from '../step.js';

/** A height over a width. Below it, the histograms of a picture's strips take under 30 MB, or 10 bytes a pixel. */
const THIN = 256;

export function flip(picture: Picture): Picture {
  const { draft, frame } = picture;
  const mirror = scaling([1, -1], [0, frame.height]);
  return picture.move((f) => draft.call('geometry.flipped', f, frame.h), placedIn(frame, mirror));
}

export function flop(picture: Picture): Picture {
  const { draft, frame } = picture;
  const mirror = scaling([-1, 1], [frame.width, 0]);
  return picture.move((f) => draft.call('geometry.flopped', f, frame.w), placedIn(frame, mirror));
}

function transpose(picture: Picture): Picture {
  const { draft, frame } = picture;
  const turned = { width: frame.height, height: frame.width, w: frame.h, h: frame.w };
  return picture.move((f) => draft.call('geometry.transposed', f), placedIn(frame, TRANSPOSITION, turned));
}

/**
 * For a step that treats x and y alike, and keeps something for every row or few, which would far outweigh a tall,
 * thin picture. Such a picture is laid on its side meanwhile.
 */
export function lyingDown(step: Step): Step {
  return async (picture) => {
    const { width, height } = picture.frame;
    return height > THIN * width ? transpose(await step(transpose(picture))) : step(picture);
  };
}

const TURNS = { flip, flop, transpose };

export function orient(tag: number): Step {
  check('the EXIF orientation', tag, whole('tag', 1, ORIENTATIONS.length));
  const moves = ORIENTATIONS[tag - 1];
  const step: Step = (picture) => moves.reduce((moved, move) => TURNS[move](moved), picture);
  return idleIf(moves.length === 0, onlyMoving(step, ...moves));
}
