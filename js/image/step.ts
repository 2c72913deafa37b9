// A step of a chain, and what it tells the source about itself.

import type { Rectangle } from '../buffers/pixel-buffer.js';
import type { Turn } from '../codecs/orientations.js';
import type { Insets, Picture, Size } from './picture.js';
import type { Recipe } from './source.js';

/** A rectangle is what a crop keeps. */
export type Move = Turn | Rectangle;

/** What a resize asks of a source that may be decoded at another size. */
export interface Demand {
  readonly size: Size;
  readonly needsEveryPixel: boolean;
  /** Gives the same result from the source at any size. */
  readonly step: (insets?: Insets) => Step;
}

export interface Step {
  (picture: Picture): Picture | Promise<Picture>;
  readonly forSource?: (size: Size) => Demand;
  /** Whether it means the same at any scale, so that an SVG may be drawn at a later size. */
  readonly atAnyScale?: boolean;
  /** If this is all that it does to an opaque picture's colours, so that a JPEG may be decoded smaller. */
  readonly moves?: readonly Move[];
  /** Whether it may stretch or slant the picture. */
  readonly reshapes?: boolean;
  /** Whether it leaves one colour channel, whatever it was given. */
  readonly makesGrey?: boolean;
  /** Whether it brings in no colours but mixtures of the picture's own, so that a GIF's palette still suits. */
  readonly keepsColours?: boolean;
  /** The other pictures that it brings in. */
  readonly recipes?: readonly Recipe[];
  /** How much it adds to a program, counted in plain layers. */
  readonly weight?: number;
}

function marked(step: Step, marks: Pick<Step, 'atAnyScale' | 'moves' | 'makesGrey' | 'keepsColours'>): Step {
  return Object.assign((picture: Picture) => step(picture), step, marks);
}

export function atAnyScale(step: Step): Step {
  return marked(step, { atAnyScale: true });
}

export function makingGrey(step: Step): Step {
  return marked(step, { makesGrey: true });
}

export function onlyMoving(step: Step, ...moves: readonly Move[]): Step {
  const isAtAnyScale = moves.every((move) => typeof move === 'string');
  return marked(step, { moves, atAnyScale: isAtAnyScale, keepsColours: moves.length > 0 });
}

/** A step that changes nothing stays in the program, so that a slider which passes that value compiles nothing. */
export function idleIf(isIdle: boolean, step: Step): Step {
  return isIdle ? marked(onlyMoving(step), { keepsColours: true }) : step;
}

export async function applySteps(picture: Picture, steps: readonly Step[]): Promise<Picture> {
  for (const step of steps) picture = await step(picture);
  return picture;
}
