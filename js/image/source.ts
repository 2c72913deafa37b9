// Makes a source, encoded or not, an input of the draft.

import { inTurn } from '../run/turns.js';
import { ELEMENT_TYPES, type ElementType, elementTypeOf } from '../buffers/element-types.js';
import { type BufferArgument, type Supplied, bufferReader } from '../buffers/forms.js';
import { CHANNEL, MAX_CHANNELS, show } from '../buffers/geometry.js';
import { MatStore, isMat } from '../buffers/opencv.js';
import { aliasesOf } from '../buffers/overlap.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { elementsOf } from '../buffers/sharp.js';
import { startWorkers } from '../compile.js';
import { loadCompiler } from '../compiler/binding.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { breathe } from '../host.js';
import { isObject } from '../options.js';
import { loadHeap } from '../targets/wasm/heap.js';
import {
  type EncodedSource,
  type OpenImage,
  type OpenOptions,
  type Origin,
  isEncoded,
  originOf,
} from '../codecs/index.js';
import { resolutionAfter } from '../codecs/resolution.js';
import { draftVideo, isVideo, spaceOfVideo } from '../video/source.js';
import { type ColourSpace, isSrgb, spaceNamed } from './colour-spaces.js';
import { type Decoded, Decoding } from './decoding.js';
import { Draft, type Manner } from './draft.js';
import { transposes } from './first-resize.js';
import { placedInSource } from './frames.js';
import type { Gamut } from './gamut.js';
import { isOpaque } from './opacity.js';
import { Picture } from './picture.js';
import type { PixelType } from './planes.js';
import { compileForBytes, toPixels } from './results.js';
import { type Step, applySteps } from './step.js';
import { orient } from './steps/turns.js';
import { toGamut } from './to-gamut.js';

export type ImageSource = BufferArgument | EncodedSource;

/** A source, and what is to be done to it. */
export interface Recipe {
  readonly source: ImageSource;
  /** The same object in all chains that come from one `image(...)`, and in no others. */
  readonly options: OpenOptions;
  readonly steps: readonly Step[];
}

export interface Drafted extends Origin {
  readonly picture: Picture;
  readonly sourceType: PixelType;
}

export const PIXEL_TYPES: readonly ElementType[] = ['u8', 'u16', 'f32'];
const IMAGE_RANK = 3;
/** The time to compile grows faster than a program does, so steps that weigh more than this are split. */
const HEAVIEST_PASS = 32;
/** With fewer, most chains are done before a worker has started, and the decoder before the compiler is warm. */
const MANY_PIXELS = 2e6;

let isFirstFile = true;

/** The element type and the count of dimensions that a buffer should be declared with. */
export function formOf(name: string, buffer: unknown, wanted = ELEMENT_TYPES): { type: ElementType; rank: number } {
  if (Array.isArray(buffer) && typeof buffer[0] === 'object') {
    const { type, rank } = formOf(name, buffer[0], wanted);
    return { type, rank: rank + 1 };
  }
  const isArray = ArrayBuffer.isView(buffer);
  const fields = isObject(buffer) ? buffer : {};
  const type = elementTypeOf(
    isArray ? buffer : isMat(fields) ? new MatStore(name, fields).data : elementsOf(name, fields),
  );
  if (!type) throw badArgument(name, `a buffer over a typed array of ${wanted.join(', ')}`, buffer);
  return { type, rank: isArray ? 1 : Array.isArray(fields.shape) ? fields.shape.length : IMAGE_RANK };
}

async function describe(buffer: BufferArgument): Promise<Supplied & { type: PixelType }> {
  const form = formOf('the image', buffer, PIXEL_TYPES);
  if (!PIXEL_TYPES.includes(form.type)) throw badArgument("the image's type", 'u8, u16 or f32', form.type);
  // A list of grey images is one image's channels.
  const extents = ['w', 'h', 'channels'].slice(0, form.rank === CHANNEL ? CHANNEL : IMAGE_RANK);
  const declaration = { name: 'image', type: form.type, extents, fixed: extents.map(() => null) };
  const supplied = bufferReader(await loadHeap(), declaration)(buffer);
  const { shape } = supplied;
  if (shape.includes(0) || shape[CHANNEL] > MAX_CHANNELS) {
    throw new AmbrotypeError(
      'argument',
      `the image needs a pixel and 1 to 4 channels, but its shape is ${show(shape)}`,
    );
  }
  return { ...supplied, type: form.type as PixelType };
}

export function colorSpaceOf(buffer: unknown): string | undefined {
  return isObject(buffer) && typeof buffer.colorSpace === 'string' ? buffer.colorSpace : undefined;
}

export function spaceOfPixels(buffer: unknown): ColourSpace {
  return spaceOfVideo(buffer) ?? spaceNamed(colorSpaceOf(buffer) ?? 'srgb');
}

async function draftPixels(
  draft: Draft,
  buffer: BufferArgument,
  steps: readonly Step[],
  file: Pick<OpenImage, 'colourSpace' | 'isOpaque'> = {},
): Promise<Drafted> {
  const described = await describe(buffer);
  const { type, shape, views } = described;
  const [width, height, channels = 1] = shape;
  // Alpha is looked at while drafting, so a run that is still writing it must end first.
  if (channels === MAX_CHANNELS) {
    await inTurn({ reads: aliasesOf(views), writes: [] }, draft.signal, () => Promise.resolve());
  }
  const frame = { width, height, w: draft.name('w'), h: draft.name('h') };
  const input = draft.input('source', buffer, type, [frame.w, frame.h, String(channels)].slice(0, shape.length));
  const stage = shape.length === CHANNEL ? draft.call('pixels.from_plane', input) : input;
  let opacity = file.isOpaque;
  const stored = Picture.stored(draft, { stage, type }, channels, frame);
  const picture = toGamut(
    stored.withOpacityTest(() => (opacity ??= isOpaque(described))),
    file.colourSpace ?? spaceOfPixels(buffer),
    type,
  );
  return { picture: await applySteps(picture, steps), sourceType: type };
}

/** The source's points are those of the upright picture. */
function upright(orientation: number): Step {
  return async (stored) => placedInSource(await orient(orientation)(stored), undefined);
}

async function draftDecoded(draft: Draft, { file, pixels, steps, isOpaque }: Decoded): Promise<Drafted> {
  draft.signal?.throwIfAborted();
  const known = { colourSpace: file.colourSpace, isOpaque: file.isOpaque ? true : isOpaque };
  const drafted = await draftPixels(draft, pixels, [upright(file.orientation ?? 1), ...steps], known);
  return { ...drafted, ...originOf(file) };
}

/** The engine compiles the compiler as it goes. A small program does half of that, in a pause of its own. */
async function warmCompiler(manner: Manner): Promise<void> {
  const pixel = { data: new Uint8Array(MAX_CHANNELS), width: 1, height: 1 };
  const { picture } = await draftPixels(new Draft({ ...manner, offload: 'auto' }), pixel, []);
  await toPixels(picture, 'f32', {});
  await breathe();
}

/** The compiler is slowest at its first program, so that is compiled while the file is still being decoded. */
async function rehearse({ manner, signal, gamut }: Draft, decoding: Decoding, steps: readonly Step[]): Promise<void> {
  const [blank] = await Promise.all([decoding.blankFor(steps), loadCompiler(), loadHeap()]);
  // On a GPU some steps run as they are drafted.
  if (!blank || manner.target === 'webgpu') return;
  if (blank.pixels.width * blank.pixels.height >= MANY_PIXELS) {
    await startWorkers(manner);
    await warmCompiler(manner);
  }
  // Layers would be decoded twice.
  if (steps.some(({ recipes }) => recipes)) return;
  await compileForBytes((await draftDecoded(new Draft(manner, signal, undefined, { gamut }), blank)).picture);
}

function decode(draft: Draft, source: EncodedSource, { options, steps }: Recipe): Promise<Decoded> {
  const keepsGamut = draft.gamut !== 'srgb';
  const decoding =
    draft.batch?.decodingOf(source, options, keepsGamut) ??
    new Decoding(source, { ...options, keepsGamut }, [steps], draft.signal);
  const decoded = decoding.pixelsFor(steps);
  // Whatever goes wrong there goes wrong again with the real pixels, and is reported then.
  if (isFirstFile) rehearse(draft, decoding, steps).catch(() => undefined);
  isFirstFile = false;
  return decoded;
}

async function draftSource(draft: Draft, recipe: Recipe): Promise<Drafted> {
  const { source, options, steps } = recipe;
  if (!isEncoded(source)) return draftPixels(draft, source, steps);
  // Over an animation, it is drawn once for all the frames.
  if (isVideo(source) && !draft.setting.animated) {
    return { picture: await applySteps(await draftVideo(draft, source, options), steps), sourceType: 'u8' };
  }
  const decodeStill = (): Promise<Decoded> => decode(draft, source, recipe);
  return draftDecoded(draft, await (draft.setting.animated?.decoded(options, steps, decodeStill) ?? decodeStill()));
}

/** A file's decoded pixels, upright and in the gamut, for a program that is no chain. */
export async function pixelsOf(file: OpenImage, pixels: PixelBuffer, gamut: Gamut): Promise<PixelBuffer> {
  const { orientation = 1, colourSpace } = file;
  if (orientation === 1 && gamut === 'srgb' && (!colourSpace || isSrgb(colourSpace))) return pixels;
  const draft = new Draft({}, undefined, undefined, { gamut });
  const { picture, sourceType } = await draftPixels(draft, pixels, [orient(orientation)], { colourSpace });
  return toPixels(picture, sourceType, {});
}

function splitIntoPasses(steps: readonly Step[]): Step[][] {
  const passes: Step[][] = [[]];
  let load = 0;
  for (const step of steps) {
    const { weight = 0 } = step;
    if (load + weight > HEAVIEST_PASS) {
      passes.push([]);
      load = 0;
    }
    passes[passes.length - 1].push(step);
    load += weight;
  }
  return passes;
}

/** All passes but the last are run here, each to floats. Passes that are alike share their code. */
export async function draftRecipe(draft: Draft, recipe: Recipe): Promise<Drafted> {
  const [first, ...later] = splitIntoPasses(recipe.steps);
  const nextDraft = (): Draft => (later.length === 0 ? draft : draft.fresh());
  const drafted = await draftSource(nextDraft(), { ...recipe, steps: first });
  let { picture } = drafted;
  for (let steps = later.shift(); steps; steps = later.shift()) {
    const pixels = await toPixels(picture, 'f32', { signal: draft.signal });
    const { isCutOut, frame } = picture;
    const resume: Step = (stored) =>
      placedInSource(isCutOut ? stored.withAlpha(stored.alpha()) : stored, frame.toSource, frame.offsets);
    ({ picture } = await draftPixels(nextDraft(), pixels, [resume, ...steps], {
      colourSpace: spaceNamed(draft.gamut),
    }));
  }
  const isReshaped = recipe.steps.some(({ reshapes }) => reshapes);
  const resolution = resolutionAfter(drafted.resolution, { isTransposed: transposes(recipe.steps), isReshaped });
  return { ...drafted, picture, resolution };
}
