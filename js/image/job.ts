// One result's use of a recipe, from the wait for its streams and its turn to the release of what it decoded.

import { Loans } from '../buffers/loans.js';
import { type OpenImage, isEncoded, isFile } from '../codecs/index.js';
import { bytesOfStream, isStream } from '../codecs/read/streams.js';
import { loadCompiler } from '../compiler/binding.js';
import { unlessAborted } from '../run/abort.js';
import { loadHeap } from '../targets/wasm/heap.js';
import { Animation } from './animation.js';
import { Batch, recipesIn } from './batch.js';
import { Draft, type Manner } from './draft.js';
import { type ColourOptions, gamutFor } from './gamut.js';
import { type Drafted, type Recipe, draftRecipe, spaceOfPixels } from './source.js';

/** What a result asks beside its picture. */
interface Wishes<Result> extends ColourOptions {
  /** Makes the result if the source is an animation. Without it, one is refused. */
  readonly animate?: (animation: Animation) => Promise<Result>;
}

/** For a result that must see the file before it is drafted. The compiler loads meanwhile. */
async function openEarly(
  { source, options }: Recipe,
  batch: Batch | undefined,
  keepsGamut: boolean,
): Promise<OpenImage | undefined> {
  const opening = isEncoded(source) ? batch?.open(source, options, keepsGamut) : undefined;
  const [file] = await Promise.all([opening, loadCompiler(), loadHeap()]);
  return file;
}

/** A slow stream must not keep a turn from the chains that could be at work. */
async function awaitStreams(recipe: Recipe, signal: AbortSignal | undefined): Promise<void> {
  const readings = recipesIn(recipe).flatMap(({ source, options }) =>
    isStream(source) ? bytesOfStream(source, options.limitBytes) : [],
  );
  if (readings.length > 0) await unlessAborted(Promise.all(readings), signal);
}

/** Calls `use` with the recipe's picture. If files must be decoded, all of that is done in a turn. */
export async function withDrafted<Result>(
  recipe: Recipe,
  manner: Manner,
  signal: AbortSignal | undefined,
  use: (drafted: Drafted) => Promise<Result>,
  { colourspace = 'srgb', animate }: Wishes<Result> = {},
): Promise<Result> {
  signal?.throwIfAborted();
  const batch = recipesIn(recipe).some(({ source }) => isFile(source)) ? Batch.join(recipe) : undefined;
  let decoding: Promise<unknown> = Promise.resolve();
  const inThisTurn = <Value>(work: Promise<Value>): Promise<Value> => {
    decoding = work;
    return unlessAborted(work, signal);
  };
  const loans = new Loans();
  let endTurn: (() => void) | undefined;
  try {
    if (batch) {
      await awaitStreams(recipe, signal);
      endTurn = await batch.takeTurn(signal);
    }
    const keepsGamut = colourspace !== 'srgb';
    const mustLook = colourspace === 'same' || animate !== undefined;
    const file = mustLook ? await inThisTurn(openEarly(recipe, batch, keepsGamut)) : undefined;
    const gamut = gamutFor(colourspace, file?.colourSpace ?? spaceOfPixels(recipe.source));
    const draft = new Draft(manner, signal, batch, { gamut, loans });
    if (animate && file?.frames) return await inThisTurn(animate(new Animation(draft, recipe, file, file.frames)));
    return await use(await inThisTurn(draftRecipe(draft, recipe)));
  } finally {
    batch?.leave();
    loans.end();
    // A decoder cannot be stopped, so after an abort it keeps the turn for as long as it holds memory.
    if (endTurn) decoding.then(endTurn, endTurn);
  }
}
