// The results that are asked of one `image(...)` in one turn of the event loop. They share a decoding of its file.
// Later ones read the file afresh, so neither the pixels nor their size depend on which run happens to be the quicker.

import { type EncodedSource, type OpenImage, type OpenOptions, isFile } from '../codecs/index.js';
import { breathe, loadHost } from '../host.js';
import { isWide } from './colour-spaces.js';
import { type Siblings, takeTurn } from './decoding-turns.js';
import { Decoding } from './decoding.js';
import type { Recipe } from './source.js';
import type { Step } from './step.js';

/** By `Recipe.options`. */
const gathering = new WeakMap<OpenOptions, Batch>();

/** With those of its layers and masks, and theirs. */
export function recipesIn(recipe: Recipe): Recipe[] {
  const found = new Set([recipe]);
  for (const { steps } of found) {
    for (const inner of steps.flatMap(({ recipes = [] }) => recipes)) found.add(inner);
  }
  return [...found];
}

export class Batch {
  readonly #options: OpenOptions;
  readonly #chains: (readonly Step[])[] = [];
  readonly #abandon = new AbortController();
  readonly #gathered = this.#gather();
  #members = 0;
  #isHandedOut = false;
  /** By whether they keep the file's gamut. */
  readonly #decodings = new Map<boolean, Decoding>();

  private constructor(options: OpenOptions) {
    this.#options = options;
  }

  /** To be followed by one `leave`. */
  static join(recipe: Recipe): Batch {
    const { options } = recipe;
    const batch = gathering.get(options) ?? new Batch(options);
    gathering.set(options, batch);
    batch.#members++;
    for (const each of recipesIn(recipe)) if (each.options === options) batch.#chains.push(each.steps);
    return batch;
  }

  leave(): void {
    if (--this.#members > 0) return;
    this.#close();
    this.#abandon.abort();
    if (!this.#isHandedOut) for (const decoding of this.#decodings.values()) decoding.dispose();
  }

  /** Says that a caller has been given the pixels, so that they are left to the collector. */
  keepPixels(): void {
    this.#isHandedOut = true;
  }

  /** Gives the function that ends the turn. */
  async takeTurn(signal: AbortSignal | undefined): Promise<() => void> {
    return takeTurn(await this.#gathered, signal);
  }

  /** Gives nothing for another source, such as a layer's. */
  decodingOf(source: EncodedSource, options: OpenOptions, keepsGamut: boolean): Decoding | undefined {
    if (options !== this.#options || !isFile(source)) return undefined;
    const decoding =
      this.#decodings.get(keepsGamut) ??
      new Decoding(source, { ...options, keepsGamut }, this.#chains, this.#abandon.signal, true);
    this.#decodings.set(keepsGamut, decoding);
    return decoding;
  }

  async open(source: EncodedSource, options: OpenOptions, keepsGamut: boolean): Promise<OpenImage | undefined> {
    const decoding = this.decodingOf(source, options, keepsGamut);
    const file = await decoding?.open();
    // A file with no colours to keep gives the same pixels either way.
    const hasWideColours = file?.colourSpace !== undefined && isWide(file.colourSpace);
    if (decoding && !hasWideColours && !this.#decodings.has(false)) this.#decodings.set(false, decoding);
    return file;
  }

  async #gather(): Promise<Siblings> {
    await breathe();
    this.#close();
    // More at once would be done no sooner, and each holds a result and an encoder's memory.
    const { cores } = await loadHost();
    return { mostAtOnce: cores, running: 0, waiting: new Set() };
  }

  #close(): void {
    if (gathering.get(this.#options) === this) gathering.delete(this.#options);
  }
}
