// The image chain: a source and a list of steps, which become one program when a result is asked for.

import type { VideoFrameLike } from '../buffers/drawables.js';
import type { ImageDataLike } from '../buffers/image-data.js';
import type { PixelBuffer, Rectangle } from '../buffers/pixel-buffer.js';
import type { ImageMetadata } from '../codecs/index.js';
import { badArgument } from '../errors.js';
import { isObject } from '../options.js';
import type { RunOptions } from '../run/options.js';
import { type VideoFrameOptions, toVideoFrame } from '../video/write.js';
import { checkArgumentCount, limitArguments } from './arity.js';
import { checkSource } from './check-source.js';
import type { Colour } from './colours.js';
import { type Creation, created, isCreation } from './created.js';
import type { Cube } from './cube.js';
import type { Manner } from './draft.js';
import * as endings from './endings.js';
import { type MetadataOptions, metadata } from './metadata.js';
import type { PixelType } from './planes.js';
import { FLAG, check } from './quantity.js';
import type { ChainExplanation, Stats } from './results.js';
import type { ImageSource, Recipe } from './source.js';
import { type Step, atAnyScale, idleIf, makingGrey, onlyMoving } from './step.js';
import { type StepArguments, apply } from './steps/apply.js';
import * as channels from './steps/channels.js';
import * as geometry from './steps/geometry.js';
import * as grade from './steps/grade.js';
import * as layers from './steps/layers.js';
import * as masks from './steps/masks.js';
import * as neighbourhood from './steps/neighbourhood.js';
import { type PaletteOptions, dither, palette } from './steps/palette.js';
import { type PerspectiveOptions, perspective } from './steps/perspective.js';
import * as repair from './steps/repair.js';
import { type ResizeOptions, resize } from './steps/resize.js';
import * as survey from './steps/survey.js';
import * as tone from './steps/tone.js';
import { type TrimOptions, trim } from './steps/trim.js';
import * as turns from './steps/turns.js';
import * as warp from './steps/warp.js';
import { type Tensor, type TensorOptions, toTensor } from './tensor.js';
import * as writing from './writing.js';

/** Another picture that a step brings in. */
type Input = ImageSource | Creation | Chain;

/** Each step checks its arguments at once, and gives a new chain. It comes from `image`. */
export class Chain {
  readonly #recipe: Recipe;
  readonly #manner: Manner;

  /** @internal */
  constructor(recipe: Recipe, manner: Manner) {
    this.#recipe = recipe;
    this.#manner = manner;
  }

  resize(options: ResizeOptions): Chain;
  resize(width?: number | null, height?: number | null, options?: ResizeOptions): Chain;
  resize(first?: ResizeOptions | number | null, height?: number | null, options?: ResizeOptions): Chain {
    if (typeof first === 'object' && first !== null) {
      checkArgumentCount('resize with options first', [first, height ?? undefined, options], 1);
      return this.#then(resize(first));
    }
    const others = options === undefined ? {} : options;
    check('the options', others, { wanted: 'an object', accepts: isObject });
    return this.#then(resize({ ...others, width: first ?? others.width, height: height ?? others.height }));
  }

  extract(rectangle: Rectangle): Chain {
    return this.#then(geometry.extract(rectangle));
  }

  extend(margins: number | geometry.ExtendOptions): Chain {
    return this.#then(geometry.extend(margins));
  }

  /** Cuts away a plain border. A number is the threshold. */
  trim(options: number | TrimOptions = {}): Chain {
    return this.#then(trim(options));
  }

  /** Top to bottom. */
  flip(enabled = true): Chain {
    return this.#thenIf(enabled, onlyMoving(turns.flip, 'flip'));
  }

  /** Left to right. */
  flop(enabled = true): Chain {
    return this.#thenIf(enabled, onlyMoving(turns.flop, 'flop'));
  }

  /** Clockwise. */
  rotate(degrees = 0, options?: warp.RotateOptions): Chain {
    return this.#then(warp.rotate(degrees, options));
  }

  affine(matrix: warp.Matrix, options?: warp.AffineOptions): Chain {
    return this.#then(warp.affine(matrix, options));
  }

  perspective(options: PerspectiveOptions): Chain {
    return this.#then(perspective(options));
  }

  /** Turns pixels that have this EXIF orientation upright. Files are upright already. */
  orient(exifTag: number): Chain {
    return this.#then(turns.orient(exifTag));
  }

  exposure(stops: number): Chain {
    return this.#then(idleIf(stops === 0, atAnyScale(tone.exposure(stops))));
  }

  whiteBalance(options: tone.WhiteBalanceOptions): Chain {
    const step = atAnyScale(tone.whiteBalance(options));
    return this.#then(idleIf(!options.temperature && !options.tint, step));
  }

  brightness(factor: number): Chain {
    return this.#then(idleIf(factor === 1, atAnyScale(tone.brightness(factor))));
  }

  contrast(factor: number): Chain {
    return this.#then(idleIf(factor === 1, atAnyScale(tone.contrast(factor))));
  }

  levels(options: tone.LevelsOptions): Chain {
    return this.#then(atAnyScale(tone.levels(options)));
  }

  curves(curves: tone.Curve | tone.CurvesOptions): Chain {
    return this.#then(atAnyScale(tone.curves(curves)));
  }

  highlights(amount: number): Chain {
    return this.#then(idleIf(amount === 0, tone.highlights(amount)));
  }

  shadows(amount: number): Chain {
    return this.#then(idleIf(amount === 0, tone.shadows(amount)));
  }

  clarity(amount: number): Chain {
    return this.#then(idleIf(amount === 0, tone.clarity(amount)));
  }

  /** `a * value + b`, with `b` in levels from 0 to 255. */
  linear(a: number | readonly number[] = 1, b: number | readonly number[] = 0): Chain {
    return this.#then(idleIf(a === 1 && b === 0, atAnyScale(tone.linear(a, b))));
  }

  gamma(gamma = 2.2): Chain {
    return this.#then(idleIf(gamma === 1, atAnyScale(tone.gamma(gamma))));
  }

  negate(options: boolean | { readonly alpha?: boolean } = {}): Chain {
    return this.#thenUnlessOff(options, {}, (given) => atAnyScale(tone.negate(given)));
  }

  threshold(level: boolean | number = true, options: tone.ThresholdOptions = {}): Chain {
    return this.#thenUnlessOff(level, 128, (given) => tone.threshold(given, options));
  }

  normalise(options: boolean | survey.NormaliseOptions = {}): Chain {
    return this.#thenUnlessOff(options, {}, survey.normalise);
  }

  normalize(options?: boolean | survey.NormaliseOptions): Chain {
    return this.normalise(options);
  }

  equalize(): Chain {
    return this.#then(survey.equalize);
  }

  saturation(factor: number): Chain {
    return this.#then(idleIf(factor === 1, atAnyScale(grade.saturation(factor))));
  }

  vibrance(amount: number): Chain {
    return this.#then(idleIf(amount === 0, atAnyScale(grade.vibrance(amount))));
  }

  hue(degrees: number): Chain {
    return this.#then(idleIf(degrees === 0, atAnyScale(grade.hue(degrees))));
  }

  modulate(options: grade.ModulateOptions): Chain {
    return this.#then(atAnyScale(grade.modulate(options)));
  }

  tint(colour: Colour): Chain {
    return this.#then(atAnyScale(grade.tint(colour)));
  }

  greyscale(enabled = true): Chain {
    return this.#thenIf(enabled, makingGrey(atAnyScale(tone.greyscale)));
  }

  grayscale(enabled?: boolean): Chain {
    return this.greyscale(enabled);
  }

  recomb(matrix: readonly (readonly number[])[]): Chain {
    return this.#then(atAnyScale(grade.recomb(matrix)));
  }

  lut(cube: Cube, options: grade.LutOptions = {}): Chain {
    return this.#then(atAnyScale(grade.lut(cube, options)));
  }

  vignette(amount = 0.5): Chain {
    return this.#then(idleIf(amount === 0, grade.vignette(amount)));
  }

  grain(amount = 0.25, options: { readonly seed?: number } = {}): Chain {
    return this.#then(idleIf(amount === 0, grade.grain(amount, options)));
  }

  blur(
    sigma: boolean | number | neighbourhood.BlurOptions = {},
    options: Pick<neighbourhood.BlurOptions, 'linear'> = {},
  ): Chain {
    return this.#thenUnlessOff(sigma, {}, (given) => neighbourhood.blur(given, options));
  }

  /** A number is a sigma. */
  sharpen(options: boolean | number | neighbourhood.SharpenOptions = {}): Chain {
    return this.#thenUnlessOff(options, {}, neighbourhood.sharpen);
  }

  median(size = 3): Chain {
    return this.#then(idleIf(size === 1, neighbourhood.median(size)));
  }

  bilateral(options: neighbourhood.BilateralOptions = {}): Chain {
    return this.#then(neighbourhood.bilateral(options));
  }

  denoise(strength = 0.3): Chain {
    return this.#then(neighbourhood.denoise(strength));
  }

  convolve(kernel: neighbourhood.Kernel): Chain {
    return this.#then(neighbourhood.convolve(kernel));
  }

  erode(radius = 1): Chain {
    return this.#then(neighbourhood.morphology('erode', radius));
  }

  dilate(radius = 1): Chain {
    return this.#then(neighbourhood.morphology('dilate', radius));
  }

  clahe(options: repair.ClaheOptions): Chain {
    return this.#then(repair.clahe(options));
  }

  guided(options: repair.GuidedOptions = {}): Chain {
    return this.#then(repair.guided(options));
  }

  /** Fills in where the mask is white and opaque. */
  inpaint(mask: Input): Chain {
    return this.#then(repair.inpaint(this.#recipeOf('the mask', mask)));
  }

  canny(options: masks.CannyOptions = {}): Chain {
    return this.#then(masks.canny(options));
  }

  /** A mask of the area that a flood fill would cover. */
  select(options: masks.SelectOptions): Chain {
    return this.#then(masks.select(options));
  }

  palette(options: PaletteOptions = {}): Chain {
    return this.#then(palette(options));
  }

  dither(levels = 2): Chain {
    return this.#then(dither(levels));
  }

  /** An input that is a chain is fused with this one. */
  composite(list: readonly layers.Layer<Input>[]): Chain {
    check('the layers', list, { wanted: 'a list', accepts: Array.isArray });
    const recipeOf = (input: Input): Recipe => this.#recipeOf("a layer's input", input);
    return this.#then(...Array.from(list, (layer) => layers.composite(layer, recipeOf)));
  }

  /** Shows what `edit` adds to the chain where the mask is white and opaque. */
  masked(mask: Input, edit: (chain: Chain) => Chain): Chain {
    const stencil = this.#recipeOf('the mask', mask);
    if (typeof edit !== 'function') throw badArgument("masked's second argument", 'a function', edit);
    const { source, steps } = this.#recipe;
    const edited: unknown = edit(this);
    const recipe = edited instanceof Chain ? edited.#recipe : undefined;
    if (recipe?.source !== source || steps.some((step, index) => recipe.steps[index] !== step)) {
      throw badArgument("what masked's function returns", 'the chain that it was given, with more steps', edited);
    }
    return this.#then(layers.masked(stencil, recipe.steps.slice(steps.length)));
  }

  flatten(options: boolean | { readonly background?: Colour } = {}): Chain {
    return this.#thenUnlessOff(options, {}, (given) => onlyMoving(layers.flatten(given)));
  }

  ensureAlpha(alpha = 1): Chain {
    return this.#then(onlyMoving(layers.ensureAlpha(alpha)));
  }

  removeAlpha(): Chain {
    return this.#then(onlyMoving(layers.removeAlpha));
  }

  /** Makes white transparent. */
  unflatten(): Chain {
    return this.#then(channels.unflatten);
  }

  /** Keeps the picture where the mask is white and opaque. */
  cutOut(mask: Input): Chain {
    return this.#then(channels.cutOut(this.#recipeOf('the mask', mask)));
  }

  extractChannel(channel: channels.Channel): Chain {
    return this.#then(makingGrey(atAnyScale(channels.extractChannel(channel))));
  }

  /** Puts their channels after the picture's. */
  joinChannel(pictures: Input | readonly Input[]): Chain {
    const recipes = ([pictures].flat() as Input[]).map((each) => this.#recipeOf('the picture to join', each));
    return this.#then(channels.joinChannel(recipes));
  }

  /** `source` has a `def step(src, w, h, ...)` in the language. */
  apply(source: string, args: StepArguments = {}, options: { readonly alpha?: boolean } = {}): Chain {
    return this.#then(apply(source, args, options));
  }

  /** Of the source, whatever the steps are. No pixel of a file is decoded. */
  metadata(options: MetadataOptions = {}): Promise<ImageMetadata> {
    return metadata(this.#recipe, this.#manner, options);
  }

  toPixels<Type extends PixelType>(options: endings.PixelOptions & { readonly type: Type }): Promise<PixelBuffer<Type>>;
  toPixels(options?: endings.PixelOptions): Promise<PixelBuffer>;
  toPixels(options: endings.PixelOptions = {}): Promise<PixelBuffer> {
    return endings.toPixels(this.#recipe, this.#manner, options);
  }

  toImageData(options: endings.ResultOptions = {}): Promise<ImageDataLike> {
    return endings.toImageData(this.#recipe, this.#manner, options);
  }

  /** Floats for a model, and the way from their points back to the source's. */
  toTensor(options: TensorOptions = {}): Promise<Tensor> {
    return toTensor(this.#recipe, this.#manner, options);
  }

  /** A new frame, which the caller must close. By default it has the timestamp and the duration of the source. */
  toVideoFrame(options: VideoFrameOptions = {}): Promise<VideoFrameLike> {
    return toVideoFrame(this.#recipe, this.#manner, options);
  }

  /** A file's bytes: PNG, unless `format` says otherwise. */
  toBuffer(options: writing.FileOptions & { resolveWithObject: true }): Promise<writing.Written>;
  toBuffer(options?: writing.FileOptions & { resolveWithObject?: false }): Promise<Uint8Array<ArrayBuffer>>;
  toBuffer(options: writing.DataOptions = {}): Promise<writing.Written | Uint8Array<ArrayBuffer>> {
    return writing.toBuffer(this.#recipe, this.#manner, options);
  }

  toBlob(options: writing.FileOptions & { resolveWithObject: true }): Promise<writing.Written<Blob>>;
  toBlob(options?: writing.FileOptions & { resolveWithObject?: false }): Promise<Blob>;
  toBlob(options: writing.DataOptions = {}): Promise<writing.Written<Blob> | Blob> {
    return writing.toBlob(this.#recipe, this.#manner, options);
  }

  /** The format is by default the suffix's. */
  toFile(path: string | URL, options: writing.FileOptions = {}): Promise<writing.FileInfo> {
    return writing.toFile(this.#recipe, this.#manner, path, options);
  }

  /** For each channel of the result, how many pixels have each of the 256 levels. */
  histogram(options: endings.ResultOptions = {}): Promise<Uint32Array[]> {
    return endings.histogram(this.#recipe, this.#manner, options);
  }

  stats(options: RunOptions = {}): Promise<Stats> {
    return endings.stats(this.#recipe, this.#manner, options);
  }

  /** The program that `toPixels` would run with these options. */
  explain(options: endings.PixelOptions = {}): Promise<ChainExplanation> {
    return endings.explain(this.#recipe, this.#manner, options);
  }

  #then(...steps: readonly Step[]): Chain {
    return new Chain({ ...this.#recipe, steps: [...this.#recipe.steps, ...steps] }, this.#manner);
  }

  /** sharp has some steps take a switch. */
  #thenIf(enabled: boolean, step: Step): Chain {
    check("the step's switch", enabled, FLAG);
    return enabled ? this.#then(step) : this.#then();
  }

  /** Others take one in place of their first argument, and are then as `usual`. */
  #thenUnlessOff<Given>(given: boolean | Given, usual: NoInfer<Given>, stepOf: (given: Given) => Step): Chain {
    if (typeof given !== 'boolean') return this.#then(stepOf(given));
    return this.#thenIf(given, stepOf(usual));
  }

  #recipeOf(name: string, source: Input): Recipe {
    if (source instanceof Chain) return source.#recipe;
    if (isCreation(source)) return this.#recipeOf(name, created(source, this.#recipe.options.limitPixels));
    checkSource(name, source);
    const { limitPixels, limitBytes, codec } = this.#recipe.options;
    return { source, options: { limitPixels, limitBytes, codec }, steps: [] };
  }
}

limitArguments(Chain.prototype);
