// Steps that work on alpha, or bring in other pictures.

import type { Rectangle } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import { checkOptions, oneOf } from '../../options.js';
import { COLOUR, type Colour, ableToShow, flat, toRgba } from '../colours.js';
import type { Code } from '../draft.js';
import type { Picture } from '../picture.js';
import { FLAG, OFFSET, SHARE, check } from '../quantity.js';
import { FOR_LAYER, refuseSharpNames } from '../sharp-names.js';
import { type Recipe, draftRecipe } from '../source.js';
import { type Step, applySteps } from '../step.js';
import { GRAVITY, type Gravity, place } from './gravity.js';

const MODES = [
  'multiply',
  'screen',
  'overlay',
  'darken',
  'lighten',
  'color-dodge',
  'color-burn',
  'hard-light',
  'soft-light',
  'difference',
  'exclusion',
  'hue',
  'saturation',
  'color',
  'luminosity',
] as const;

/** How much of a layer shows, as a base and a gain on the other layer's alpha. */
type Part = readonly [base: number, gain: number];
const [ALL, NONE, INSIDE, OUTSIDE]: readonly Part[] = [
  [1, 0],
  [0, 0],
  [0, 1],
  [1, -1],
];
/** Porter and Duff's operators, under sharp's names: the parts of the backdrop and of the layer. */
const OPERATORS = {
  over: [OUTSIDE, ALL],
  clear: [NONE, NONE],
  source: [NONE, ALL],
  in: [NONE, INSIDE],
  out: [NONE, OUTSIDE],
  atop: [OUTSIDE, INSIDE],
  dest: [ALL, NONE],
  'dest-over': [ALL, OUTSIDE],
  'dest-in': [INSIDE, NONE],
  'dest-out': [OUTSIDE, NONE],
  'dest-atop': [INSIDE, OUTSIDE],
  xor: [OUTSIDE, OUTSIDE],
  add: [ALL, ALL],
};
const ALIASES = {
  normal: 'over',
  colour: 'color',
  'colour-dodge': 'color-dodge',
  'colour-burn': 'color-burn',
};

export type Blend = (typeof MODES)[number] | keyof typeof OPERATORS | keyof typeof ALIASES;

export interface Layer<Input> {
  readonly input: Input;
  readonly left?: number;
  readonly top?: number;
  readonly gravity?: Gravity;
  readonly blend?: Blend;
  readonly opacity?: number;
  readonly tile?: boolean;
}

const WEIGHT_OF_A_CHAIN = 8;

const LAYER_RULES = {
  input: { wanted: 'an image', accepts: () => true },
  left: OFFSET,
  top: OFFSET,
  gravity: GRAVITY,
  blend: oneOf(...Object.keys(OPERATORS), ...MODES, ...Object.keys(ALIASES)),
  opacity: SHARE,
  tile: FLAG,
};

/** `under` must have the channels that the result needs, apart from alpha. */
function merge(under: Picture, over: Code, underPart: Code, overPart: Code): Picture {
  const merged = under.draft.call('blend.merged', under.colour(), underPart, over, overPart);
  return under.withColour(`${merged}[0]`).withAlpha(`${merged}[1]`);
}

function areaOf({ frame }: Picture, backdrop: Picture, options: Layer<unknown>): Rectangle {
  // sharp rounds the two in opposite ways.
  const byGravity = place(frame, backdrop.frame, options.gravity ?? 'centre', options.tile ? Math.floor : Math.ceil);
  const { left = byGravity.left, top = byGravity.top } = options;
  return { left, top, width: frame.width, height: frame.height };
}

/** The layer's colour and alpha, over the whole of the backdrop. */
function spread(layer: Picture, { left, top }: Rectangle, options: Layer<unknown>): { colour: Code; alpha: Code } {
  const { draft, frame } = layer;
  const { opacity = 1, tile } = options;
  const corner = draft.params(OFFSET, [-left, -top]);
  const repeated = (f: Code): Code => draft.call(tile ? 'repeat_image' : 'repeat_edge', f, frame.w, frame.h);
  const alpha = draft.call('pixels.scaled', layer.alpha(), draft.param(SHARE, opacity));
  const cover = tile ? repeated(alpha) : draft.call('constant_exterior', alpha, 0, frame.w, frame.h);
  return {
    colour: draft.call('geometry.shifted', repeated(layer.colour()), ...corner),
    alpha: draft.call('geometry.shifted', cover, ...corner),
  };
}

export function composite<Input>(given: Layer<Input>, recipeOf: (input: Input) => Recipe): Step {
  refuseSharpNames(given, FOR_LAYER);
  checkOptions(given, LAYER_RULES);
  const options = { ...given };
  const recipe = recipeOf(options.input);
  const { blend: name = 'over' } = options;
  const blend = name in ALIASES ? ALIASES[name as keyof typeof ALIASES] : name;
  const operator = blend in OPERATORS ? (blend as keyof typeof OPERATORS) : undefined;

  const step: Step = async (original) => {
    const { draft } = original;
    const { picture: layer } = await draftRecipe(draft, recipe);
    const under = layer.isGrey ? original : original.asRgb();
    const area = areaOf(layer, under, options);
    const { alpha, colour: own } = spread(layer, area, options);
    const mode = (): Code => draft.use(`blend.blend_${blend.replace('-', '_')}`);
    const colour = operator ? own : draft.call('blend.blended', under.colour(), under.alpha(), own, mode());
    const [underPart, overPart] = OPERATORS[operator ?? 'over'];
    const result =
      !under.hasAlpha && (operator ?? 'over') === 'over'
        ? under.withColour(draft.call('blend.mixed', under.colour(), colour, alpha, 0, 1))
        : merge(
            under,
            colour,
            draft.call('blend.coverage', under.alpha(), alpha, ...underPart),
            draft.call('blend.coverage', alpha, under.alpha(), ...overPart),
          );
    const keepsRest = !options.tile && (underPart === ALL || underPart === OUTSIDE);
    return keepsRest ? result.asPatchOf(original, area) : result;
  };
  return Object.assign(step, {
    weight: recipe.steps.length > 0 ? WEIGHT_OF_A_CHAIN : 1,
    recipes: [recipe],
  });
}

export function checkSameSize(name: string, { frame }: Picture, { frame: wanted }: Picture): void {
  if (frame.width === wanted.width && frame.height === wanted.height) return;
  const sizes = `${frame.width} x ${frame.height}, but the picture is ${wanted.width} x ${wanted.height}`;
  throw new AmbrotypeError('argument', `${name} is ${sizes}`);
}

/** A grey picture of the mask's luma times its alpha. */
export async function shareOf(mask: Recipe, original: Picture): Promise<Code> {
  const { draft } = original;
  const { picture: stencil } = await draftRecipe(draft, mask);
  checkSameSize('the mask', stencil, original);
  const grey = stencil.isGrey ? stencil.colour() : draft.call('colour.greyscale', stencil.colour());
  return draft.call('blend.coverage', draft.call('pixels.clipped', grey), stencil.alpha(), ...INSIDE);
}

export function masked(mask: Recipe, steps: readonly Step[]): Step {
  const step: Step = async (original) => {
    const { draft } = original;
    const share = await shareOf(mask, original);
    const edited = await applySteps(original, steps);
    checkSameSize('the result of the masked steps', edited, original);

    const under = edited.isGrey ? original : original.asRgb();
    if (!under.hasAlpha && !edited.hasAlpha) {
      return under.withColour(draft.call('blend.mixed', under.colour(), edited.colour(), share, 0, 1));
    }
    return merge(
      under,
      edited.colour(),
      draft.call('blend.coverage', under.alpha(), share, ...OUTSIDE),
      draft.call('blend.coverage', edited.alpha(), share, ...INSIDE),
    );
  };
  return Object.assign(step, { recipes: [mask, ...steps.flatMap(({ recipes = [] }) => recipes)] });
}

export function flatten(options: { readonly background?: Colour }): (picture: Picture) => Picture {
  checkOptions(options, { background: COLOUR });
  const { rgb } = toRgba(options.background);
  const backed = (picture: Picture): Picture => {
    if (!picture.hasAlpha) return picture;
    const mixed = picture.draft.call('blend.mixed', flat(picture, rgb), picture.colour(), picture.alpha(), 0, 1);
    return picture.withColour(mixed);
  };
  return (picture) => {
    if (!picture.hasAlpha) return picture;
    return ableToShow(picture, { rgb, alpha: 1 }).sparingAlpha(backed).withAlpha(undefined);
  };
}

export function ensureAlpha(alpha: number): Step {
  check('alpha', alpha, SHARE);
  return (picture) => {
    if (picture.hasAlpha) return picture;
    return picture.withAlpha(flat(picture, [alpha, alpha, alpha])).withOpacityTest(() => alpha === 1);
  };
}

/** What a step has made transparent must not come back. That is all whose alpha rounds to 0 in a byte. */
export function removeAlpha(picture: Picture): Picture {
  if (!picture.isCutOut) return picture.withAlpha(undefined);
  const { draft, colours } = picture;
  const joined = draft.call('pixels.with_alpha', picture.colour(), picture.alpha(), colours);
  const visible = draft.call('pixels.without_hidden_colour', joined, colours, '0.5 / 255');
  return picture.withColour(visible).withAlpha(undefined);
}
