// Ends a chain's program with its outputs, compiles it and runs it.

import type { BufferArgument } from '../buffers/forms.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { Arguments, Outputs } from '../run/arguments.js';
import { compile } from '../compile.js';
import type { Pipeline } from '../pipeline.js';
import type { RunOptions } from '../run/options.js';
import type { GpuExplanation } from '../targets/webgpu/pipeline.js';
import { type Code, Draft, itemOf } from './draft.js';
import { Picture } from './picture.js';
import type { PixelType } from './planes.js';

/** Only the 'webgpu' target has `dispatches` and `wgsl`. */
export interface ChainExplanation extends Partial<Pick<GpuExplanation, 'dispatches' | 'wgsl'>> {
  readonly source: string;
  /** The text of each step given to `apply`, for `compile`'s option of this name. */
  readonly modules: Readonly<Record<string, string>>;
  readonly args: Arguments;
  readonly schedule: string;
  readonly loops: string;
}

/** In the units of the source's type. */
export interface ChannelStats {
  readonly min: number;
  readonly max: number;
  readonly sum: number;
  readonly squaresSum: number;
  readonly mean: number;
  readonly stdev: number;
}

export interface Stats {
  readonly width: number;
  readonly height: number;
  readonly channels: readonly ChannelStats[];
  readonly isOpaque: boolean;
  /** The most common colour, in levels, to the nearest 16. */
  readonly dominant: { readonly r: number; readonly g: number; readonly b: number };
}

const BINS = 256;
const OPAQUE = { u8: 255, u16: 65535, f32: 1 };
/** The least that a file shows. For floats, the least that does not round to 0 in 16 bits. */
export const LEAST_ALPHA = { u8: '1', u16: '1', f32: '0.5 / 65535' };

export function compileDraft(draft: Draft): Promise<Pipeline> {
  return compile(draft.source, { ...draft.manner, modules: draft.modules }).catch((error: unknown) => {
    throw draft.reword(error);
  });
}

export async function run(draft: Draft, { signal, onProgress }: RunOptions): Promise<Outputs> {
  return (await compileDraft(draft)).run(draft.args, { signal, onProgress });
}

function declarePixels(picture: Picture, type: PixelType, stage: Code, out?: BufferArgument): void {
  const { draft, frame, channels } = picture;
  // One channel also fits a buffer of two dimensions.
  const isPlane = channels === 1 && (out as Partial<PixelBuffer> | undefined)?.shape?.length === 2;
  draft.write(`output out: ${type}[${frame.w}, ${frame.h}${isPlane ? '' : `, ${channels}`}]`);
  draft.write(isPlane ? `out(x, y) = ${stage}(x, y, 0)` : `out(x, y, c) = ${stage}(x, y, c)`);
  if (out) draft.args.out = out;
}

export async function toPixels(
  picture: Picture,
  type: PixelType,
  options: RunOptions & { readonly out?: BufferArgument },
): Promise<PixelBuffer> {
  declarePixels(picture, type, picture.store(type), options.out);
  return (await run(picture.draft, options)).out;
}

/** Leaves the program in the compiler's cache. */
export async function compileForBytes(picture: Picture): Promise<void> {
  declarePixels(picture, 'u8', picture.store('u8'));
  await compileDraft(picture.draft);
}

/** What a file is to hold. Hidden colour goes last, since rounding may be what makes a pixel transparent. */
export async function toFilePixels(
  picture: Picture,
  type: PixelType,
  options: RunOptions,
  keepsHidden = false,
): Promise<PixelBuffer> {
  const { draft, hasAlpha, colours } = picture;
  const stored = picture.store(type);
  const visible =
    hasAlpha && !keepsHidden ? draft.call('pixels.without_hidden_colour', stored, colours, LEAST_ALPHA[type]) : stored;
  declarePixels(picture, type, visible);
  return (await run(draft, options)).out;
}

export async function explain(
  picture: Picture,
  type: PixelType,
  out: BufferArgument | undefined,
): Promise<ChainExplanation> {
  declarePixels(picture, type, picture.store(type), out);
  const { source, modules, args, batch } = picture.draft;
  batch?.keepPixels();
  picture.draft.setting.loans?.keep();
  const explanation = (await compileDraft(picture.draft)).explain(args);
  const { schedule, loops, dispatches, wgsl } = explanation as GpuExplanation;
  return { source, modules, args, schedule, loops, ...(picture.draft.isForGpu ? { dispatches, wgsl } : {}) };
}

/**
 * Makes the picture on the GPU, and gives it as the source of a draft for wasm, to be measured there. Sums over a
 * picture need 64 bits, and a GPU may not have room for all of a picture's stages at once.
 */
export async function readBack(picture: Picture, type: PixelType, options: RunOptions): Promise<Picture> {
  return forMeasuring(picture.draft, await toPixels(picture.fork(), type, options));
}

/** Takes what a run of the draft gave, and gives it as the source of a new draft for wasm. */
export function forMeasuring({ manner, signal, gamut }: Draft, pixels: PixelBuffer): Picture {
  const { width, height, channels } = pixels;
  const type = pixels.type as PixelType;
  const draft = new Draft({ ...manner, target: 'wasm', device: undefined }, signal, undefined, { gamut });
  const frame = { width, height, w: draft.name('w'), h: draft.name('h') };
  const stage = draft.input('source', pixels, type, [frame.w, frame.h, String(channels)]);
  return Picture.stored(draft, { stage, type }, channels, frame);
}

/** The values of an expression of `k`, from 0 up. */
export async function toFloats(draft: Draft, expression: Code, count: number): Promise<Float32Array> {
  draft.write(`output out: f32[${count}]`);
  draft.write(`out(k) = ${expression}`);
  return (await run(draft, { signal: draft.signal })).out.data as Float32Array;
}

export async function histogram(picture: Picture, options: RunOptions): Promise<Uint32Array[]> {
  if (picture.draft.isForGpu) return histogram(await readBack(picture, 'u8', options), { signal: options.signal });
  const { draft, frame, channels } = picture;
  const counts = draft.call('measure.histogram', picture.store('u8'), frame.w, frame.h);
  draft.write(`output out: u32[${BINS}, ${channels}]`);
  draft.write(`out(v, c) = ${counts}(v, c)`);
  const data = (await run(draft, options)).out.data as Uint32Array;
  return Array.from({ length: channels }, (_, channel) => data.slice(channel * BINS, (channel + 1) * BINS));
}

export async function stats(picture: Picture, type: PixelType, options: RunOptions): Promise<Stats> {
  if (picture.draft.isForGpu) return stats(await readBack(picture, type, options), type, { signal: options.signal });
  const { draft, frame, channels: count } = picture;
  const totals = draft.call('measure.statistics', picture.store(type), frame.w, frame.h);
  draft.write(`output out: f64[4, ${count}]`);
  draft.write(`out(k, c) = ${itemOf(`${totals}(c)`, 4)}`);
  const bytes = picture.withAlpha(undefined).asRgb().store('u8');
  const commonest = draft.call('measure.dominant', bytes, picture.alpha(), frame.w, frame.h);
  draft.write('output colour: u8[3]');
  draft.write(`colour(k) = ${itemOf(`${commonest}()`, 3)}`);
  const { out, colour } = await run(draft, options);
  const data = out.data as Float64Array;
  const [r, g, b] = colour.data as Uint8Array;

  const { width, height } = frame;
  const pixels = width * height;
  const channels = Array.from({ length: count }, (_, channel): ChannelStats => {
    const [min, max, sum, squaresSum] = data.subarray(4 * channel);
    const variance = Math.max(squaresSum - (sum * sum) / pixels, 0) / Math.max(pixels - 1, 1);
    return { min, max, sum, squaresSum, mean: sum / pixels, stdev: Math.sqrt(variance) };
  });
  const isOpaque = !picture.hasAlpha || channels[count - 1].min >= OPAQUE[type];
  return { width, height, channels, isOpaque, dominant: { r, g, b } };
}
