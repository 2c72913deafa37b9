// Runs a chain on every frame of an animation. Each frame is drafted by itself, to the same text, so that one program
// serves them all. What the steps find out as they are drafted is found out once, and remembered.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { OpenImage, OpenOptions } from '../codecs/index.js';
import type { Frames } from '../codecs/read/frames.js';
import type { Decoded } from './decoding.js';
import type { Draft } from './draft.js';
import type { Picture } from './picture.js';
import { type Drafted, type Recipe, draftRecipe, isOpaqueBuffer } from './source.js';
import type { Step } from './step.js';

/** `pictures` has the picture of each frame, as it is when it reaches the step. Each can be ended and run. */
export type Measure<Answer> = (pictures: AsyncIterable<Picture> | Iterable<Picture>, count: number) => Promise<Answer>;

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

  constructor(animation: Animation, pixels: PixelBuffer, stop?: Stop) {
    this.#animation = animation;
    this.#pixels = pixels;
    this.#stop = stop;
  }

  /** A layer or a mask from the animation's own `image(...)` moves with it. Any other is decoded once. */
  async decoded(options: OpenOptions, steps: readonly Step[], decodeStill: () => Promise<Decoded>): Promise<Decoded> {
    const animation = this.#animation;
    if (options !== animation.recipe.options) return animation.answerAt(this.#place++, decodeStill);
    return { file: animation.file, pixels: this.#pixels, steps, isOpaque: await animation.isOpaque };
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

/** It chooses the program, and so must hold for all frames. Decoding them again to find out would cost more than it gains. */
async function isOpaqueThroughout(frames: Frames): Promise<boolean> {
  if (!frames.areKept) return false;
  for await (const { pixels } of frames.read()) if (!(await isOpaqueBuffer(pixels))) return false;
  return true;
}

export class Animation {
  readonly #blank: Draft;
  readonly #answers = new Map<number, Promise<unknown>>();
  #isOpaque: Promise<boolean> | undefined;

  constructor(
    blank: Draft,
    readonly recipe: Recipe,
    readonly file: OpenImage,
    readonly frames: Frames,
  ) {
    this.#blank = blank;
  }

  get isOpaque(): Promise<boolean> {
    return (this.#isOpaque ??= isOpaqueThroughout(this.frames));
  }

  /** Takes the pixels of one frame. */
  draft(pixels: PixelBuffer, stop?: Stop): Promise<Drafted> {
    this.#blank.signal?.throwIfAborted();
    return draftRecipe(this.#blank.fresh({ animated: new AnimatedFrame(this, pixels, stop) }), this.recipe);
  }

  answerAt<Answer>(place: number, find: () => Promise<Answer>): Promise<Answer> {
    if (!this.#answers.has(place)) this.#answers.set(place, find());
    return this.#answers.get(place) as Promise<Answer>;
  }

  async *picturesAt(place: number): AsyncGenerator<Picture> {
    for await (const { pixels } of this.frames.read()) {
      yield await new Promise<Picture>((reach, fail) => {
        this.draft(pixels, { place, reach }).catch(fail);
      });
    }
  }
}
