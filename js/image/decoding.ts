// One reading of an encoded source, for all the chains that need it together.

import { PixelBuffer } from '../buffers/pixel-buffer.js';
import { type EncodedSource, type OpenImage, type OpenOptions, type SizeHint, open } from '../codecs/index.js';
import { firstResize } from './first-resize.js';
import { resident } from './resident.js';
import type { Step } from './step.js';

export interface Decoded {
  readonly file: OpenImage;
  readonly pixels: PixelBuffer;
  /** What to do to these pixels, which may be of another size than the file. */
  readonly steps: readonly Step[];
  /** If it is settled without a look at these pixels. */
  readonly isOpaque?: boolean;
}

/** One that serves all the chains, unless one of them needs every pixel. */
function commonHint(file: OpenImage, chains: readonly (readonly Step[])[]): SizeHint | undefined {
  const common = { atLeastWidth: 0, atLeastHeight: 0 };
  for (const steps of chains) {
    const hint = firstResize(file, steps)?.hint;
    if (!hint) return undefined;
    common.atLeastWidth = Math.max(common.atLeastWidth, hint.atLeastWidth);
    common.atLeastHeight = Math.max(common.atLeastHeight, hint.atLeastHeight);
  }
  return common;
}

export class Decoding {
  readonly #opening: Promise<{ file: OpenImage; hint?: SizeHint }>;
  #smaller: Promise<PixelBuffer> | undefined;
  #whole: Promise<PixelBuffer> | undefined;

  /** `chains` holds the steps of each that will ask for the pixels. Without an owner, nobody will call `dispose`. */
  constructor(
    source: EncodedSource,
    options: OpenOptions,
    chains: readonly (readonly Step[])[],
    signal: AbortSignal | undefined,
    readonly hasOwner = false,
  ) {
    this.#opening = open(source, options, signal).then((file) => ({ file, hint: commonHint(file, chains) }));
  }

  async open(): Promise<OpenImage> {
    return (await this.#opening).file;
  }

  async pixelsFor(steps: readonly Step[]): Promise<Decoded> {
    const { file, hint } = await this.#opening;
    const resize = firstResize(file, steps);
    if (resize && file.isVector) return { file, pixels: await file.decode(resize.hint), steps: resize.stepsWhenDrawn };
    const smaller = hint && file.smaller?.(hint);
    if (resize && smaller) {
      const pixels = await (this.#smaller ??= this.#decode(file, hint));
      const restated = resize.stepsFor(pixels, smaller);
      if (restated) return { file, pixels, steps: restated };
    }
    return { file, pixels: await (this.#whole ??= this.#decode(file)), steps };
  }

  /** A run that is reading the pixels keeps them until it ends. */
  dispose(): void {
    for (const decoding of [this.#smaller, this.#whole]) {
      decoding?.then(
        (pixels) => {
          pixels.dispose();
        },
        () => undefined,
      );
    }
  }

  /** What `pixelsFor` will most likely give, but white, and without waiting for the decoder. */
  async blankFor(steps: readonly Step[]): Promise<Decoded | undefined> {
    const { file, hint } = await this.#opening;
    const { likelyChannels: channels, isVector } = file;
    if (!channels || isVector) return undefined;
    const smaller = hint && file.smaller?.(hint);
    const { width, height } = smaller ?? file;
    const white = { data: new Uint8Array(channels).fill(255) };
    const pixels = new PixelBuffer('u8', [width, height, channels], [0, 0, 1], 0, white);
    return { file, pixels, steps: (smaller && firstResize(file, steps)?.stepsFor(pixels, smaller)) ?? steps };
  }

  #decode(file: OpenImage, hint?: SizeHint): Promise<PixelBuffer> {
    return this.hasOwner ? resident((room) => file.decode(hint, room)) : file.decode(hint);
  }
}
