// Runs a chain on every frame of an animation. Any frame is drafted to the same text, so that one program serves them
// all. What the steps find out as they are drafted is found out once, and remembered.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { OpenImage, OpenOptions } from '../codecs/index.js';
import type { Frames } from '../codecs/read/frames.js';
import type { Decoded } from './decoding.js';
import type { Draft } from './draft.js';
import { isOpaqueFrame } from './opacity.js';
import type { Picture } from './picture.js';
import { compileDraft } from './results.js';
import { type Drafted, type Recipe, draftRecipe } from './source.js';
import type { Step } from './step.js';

/** `pictures` has the picture of each frame, as it is when it reaches the step. Each can be ended and run. */
export type Measure<Answer> = (pictures: AsyncIterable<Picture> | Iterable<Picture>, count: number) => Promise<Answer>;

type Edit = (pixels: PixelBuffer) => Promise<PixelBuffer>;

/** Where a drafting is to stop, and who gets the picture there. */
interface Stop {
  readonly place: number;
  reach(picture: Picture): void;
}

/** For a step that measures the picture. An animation gets one answer for all frames, so that it does not flicker. */
export function measured<Answer>(picture: Picture, measure: Measure<Answer>): Promise<Answer> {
  const { animated } = picture.draft.setting;
  return animated ? animated.measured(picture, measure) : measure([picture.fork()], 1);
}

/** One drafting of one frame. The steps ask their questions in the same order in each, which tells the answers apart. */
export class AnimatedFrame {
  readonly #animation: Animation;
  readonly #pixels: PixelBuffer;
  readonly #stop: Stop | undefined;
  #place = 0;
  /** How many times its pixels have been made an input. */
  uses = 0;

  constructor(animation: Animation, pixels: PixelBuffer, stop?: Stop) {
    this.#animation = animation;
    this.#pixels = pixels;
    this.#stop = stop;
  }

  /** A layer or a mask from the animation's own `image(...)` moves with it. Any other is decoded once. */
  async decoded(options: OpenOptions, steps: readonly Step[], decodeStill: () => Promise<Decoded>): Promise<Decoded> {
    const animation = this.#animation;
    if (options !== animation.recipe.options) return animation.answerAt(this.#place++, decodeStill);
    this.uses++;
    return { file: animation.file, pixels: this.#pixels, steps, isOpaque: await animation.isOpaque(this.#pixels) };
  }

  measured<Answer>(picture: Picture, measure: Measure<Answer>): Promise<Answer> {
    const animation = this.#animation;
    const place = this.#place++;
    if (place !== this.#stop?.place) {
      return animation.answerAt(place, () => measure(animation.picturesAt(place), animation.frames.count));
    }
    this.#stop.reach(picture);
    // The later steps need the answer that is being sought, so this drafting is dropped.
    return new Promise(() => undefined);
  }
}

/** It chooses the program, and so must hold for all frames. Decoding them again would cost more than it gains. */
async function isOpaqueThroughout(frames: Frames, first: PixelBuffer): Promise<boolean> {
  if (frames.staysOpaque) return isOpaqueFrame(first);
  if (!frames.areKept) return false;
  for await (const { pixels } of frames.read()) if (!isOpaqueFrame(pixels)) return false;
  return true;
}

/** Runs an ended draft on other frames, in place of the one that it has under these names. */
async function rerunOf(draft: Draft, names: readonly string[]): Promise<Edit> {
  const { args, signal } = draft;
  const pipeline = await compileDraft(draft);
  return async (pixels) => {
    const frame = Object.fromEntries(names.map((name) => [name, pixels]));
    return (await pipeline.run({ ...args, ...frame }, { signal })).out;
  };
}

export class Animation {
  readonly #blank: Draft;
  readonly #answers = new Map<number, Promise<unknown>>();
  #isOpaque: Promise<boolean> | undefined;
  #rerun: Edit | undefined;

  constructor(
    blank: Draft,
    readonly recipe: Recipe,
    readonly file: OpenImage,
    readonly frames: Frames,
  ) {
    this.#blank = blank;
  }

  /** It is first asked of the first frame. */
  isOpaque(pixels: PixelBuffer): Promise<boolean> {
    return (this.#isOpaque ??= isOpaqueThroughout(this.frames, pixels));
  }

  /** Takes each frame in turn. `finish` ends a draft with the output `out`, and runs it. */
  async edit(pixels: PixelBuffer, finish: (drafted: Drafted) => Promise<PixelBuffer>): Promise<PixelBuffer> {
    if (this.#rerun) return this.#rerun(pixels);
    const frame = new AnimatedFrame(this, pixels);
    const drafted = await this.#draft(frame);
    const edited = await finish(drafted);
    const { draft } = drafted.picture;
    const names = Object.keys(draft.args).filter((name) => draft.args[name] === pixels);
    // A chain of several passes has used the frame in an earlier one, and so is drafted each time.
    if (names.length === frame.uses) this.#rerun = await rerunOf(draft, names);
    return edited;
  }

  #draft(animated: AnimatedFrame): Promise<Drafted> {
    this.#blank.signal?.throwIfAborted();
    return draftRecipe(this.#blank.fresh({ animated }), this.recipe);
  }

  answerAt<Answer>(place: number, find: () => Promise<Answer>): Promise<Answer> {
    if (!this.#answers.has(place)) this.#answers.set(place, find());
    return this.#answers.get(place) as Promise<Answer>;
  }

  async *picturesAt(place: number): AsyncGenerator<Picture> {
    for await (const { pixels } of this.frames.read()) {
      yield await new Promise<Picture>((reach, fail) => {
        this.#draft(new AnimatedFrame(this, pixels, { place, reach })).catch(fail);
      });
    }
  }
}
