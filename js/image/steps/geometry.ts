// Steps that cut a picture down, or give it margins.

import type { Rectangle } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import { checkOptions, oneOf } from '../../options.js';
import { COLOUR, type Colour, type Rgba, ableToShow, flat, toRgba } from '../colours.js';
import type { Code } from '../draft.js';
import { SIDE, newFrame, placedIn } from '../frames.js';
import { scaling } from '../mapping.js';
import type { Picture } from '../picture.js';
import { LONGEST_SIDE, OFFSET, check, whole } from '../quantity.js';
import { type Step, idleIf, onlyMoving } from '../step.js';

export interface ExtendOptions {
  readonly top?: number;
  readonly bottom?: number;
  readonly left?: number;
  readonly right?: number;
  readonly extendWith?: 'background' | keyof typeof BOUNDARIES;
  readonly background?: Colour;
}

const BOUNDARIES = { copy: 'repeat_edge', repeat: 'repeat_image', mirror: 'mirror_image' };

const MARGIN = whole('margin', 0, LONGEST_SIDE);

export function crop(picture: Picture, rectangle: Rectangle, side = SIDE): Picture {
  const { draft } = picture;
  const { left, top } = rectangle;
  const corner = draft.params(OFFSET, [left, top]);
  const frame = placedIn(picture.frame, scaling([1, 1], [left, top]), newFrame(picture, rectangle, side));
  return picture.move((f) => draft.call('geometry.shifted', f, ...corner), frame);
}

/** The rectangle reaches outside the picture, where it shows the background. */
export function pad(original: Picture, rectangle: Rectangle, background: Rgba): Picture {
  const picture = ableToShow(original, background);
  const { draft, frame } = picture;
  const surround = (f: Code, rgb: readonly number[]): Code =>
    draft.call('geometry.surrounded', f, frame.w, frame.h, flat(picture, rgb));
  const { rgb, alpha } = background;
  const ofBytes = (bytes: Code): Code =>
    draft.call('geometry.surrounded', bytes, frame.w, frame.h, draft.call('pixels.to_bytes', flat(picture, rgb)));
  const coloured = picture.withColour(surround(picture.colour(), rgb)).withShortcut(picture, ofBytes);
  return crop(
    coloured.withAlpha(picture.hasAlpha ? surround(picture.alpha(), [alpha, alpha, alpha]) : undefined),
    rectangle,
  );
}

export function extract(rectangle: Rectangle): Step {
  const rules = { left: MARGIN, top: MARGIN, width: SIDE, height: SIDE };
  checkOptions(rectangle, rules);
  for (const [name, rule] of Object.entries(rules))
    check(`extract's ${name}`, rectangle[name as keyof Rectangle], rule);
  const { left, top, width, height } = rectangle;
  const step: Step = (picture) => {
    const { frame } = picture;
    if (left + width > frame.width || top + height > frame.height) {
      const wanted = `${width} x ${height} pixels at (${left}, ${top})`;
      throw new AmbrotypeError('argument', `cannot extract ${wanted} from ${frame.width} x ${frame.height}`);
    }
    return crop(picture, { left, top, width, height });
  };
  return onlyMoving(step, { left, top, width, height });
}

export function extend(margins: number | ExtendOptions): Step {
  if (typeof margins === 'number') return extend({ top: margins, bottom: margins, left: margins, right: margins });
  const extendWith = oneOf('background', ...Object.keys(BOUNDARIES));
  checkOptions(margins, { top: MARGIN, bottom: MARGIN, left: MARGIN, right: MARGIN, extendWith, background: COLOUR });
  const { top = 0, bottom = 0, left = 0, right = 0, extendWith: filling = 'background' } = margins;
  const background = toRgba(margins.background);
  const step: Step = (picture) => {
    const { width, height, w, h } = picture.frame;
    const rectangle = { left: -left, top: -top, width: left + width + right, height: top + height + bottom };
    if (filling === 'background') return pad(picture, rectangle, background);
    const endless = picture.move((f) => picture.draft.call(BOUNDARIES[filling], f, w, h));
    return crop(endless, rectangle);
  };
  return idleIf(top + bottom + left + right === 0, step);
}
