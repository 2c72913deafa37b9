// Ends a chain with a video frame.

import type { VideoFrameLike } from '../buffers/drawables.js';
import { Loans } from '../buffers/loans.js';
import { type FrameTiming, checkTiming } from '../buffers/video-frame.js';
import { AmbrotypeError } from '../errors.js';
import type { Draft, Manner } from '../image/draft.js';
import type { Picture } from '../image/picture.js';
import { run, toPixels } from '../image/results.js';
import { withDrafted } from '../image/job.js';
import type { Recipe } from '../image/source.js';
import { flatten } from '../image/steps/layers.js';
import { FLAG, type Fields, checkOptions, oneOf } from '../options.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import { loadHeap } from '../targets/wasm/heap.js';
import { STANDARDS } from './colours.js';
import { YUV_FORMATS, type YuvFormat, lendPlanes } from './planes.js';
import { declareEncoding } from './read.js';

export interface VideoFrameOptions extends RunOptions, Partial<FrameTiming> {
  /** The default is `'RGBA'`. */
  readonly format?: 'RGBA' | 'NV12' | 'I420';
  /** For NV12 and I420. The default is `'bt709'`, in the limited range. */
  readonly matrix?: keyof typeof STANDARDS;
  readonly fullRange?: boolean;
}

const RGBA = 4;
const MICROSECONDS = 1e6;
/** `checkTiming` looks closer. */
const TIME = { wanted: 'a number', accepts: (value: unknown) => value === null || typeof value === 'number' };
const RULES = {
  ...RUN_RULES,
  format: oneOf('RGBA', 'NV12', 'I420'),
  matrix: oneOf(...Object.keys(STANDARDS)),
  fullRange: FLAG,
  timestamp: TIME,
  duration: TIME,
};

function loansOf({ setting }: Draft): Loans {
  return setting.loans ?? new Loans();
}

async function toRgbaFrame(picture: Picture, timing: FrameTiming, options: RunOptions): Promise<VideoFrame> {
  const { draft, frame } = picture;
  const out = loansOf(draft).takePixels(await loadHeap(), 'u8', [frame.width, frame.height, RGBA]);
  await toPixels(picture.asRgb().ensuringAlpha(), 'u8', { ...options, out });
  return out.toVideoFrame(timing);
}

async function toYuvFrame(
  picture: Picture,
  format: 'NV12' | 'I420',
  timing: ReturnType<typeof checkTiming>,
  options: VideoFrameOptions,
): Promise<VideoFrame> {
  const { matrix = 'bt709', fullRange = false } = options;
  const { draft, frame } = picture;
  const { w, h, width, height } = frame;
  const { store, layout, luma, chroma } = await lendPlanes(loansOf(draft), YUV_FORMATS[format] as YuvFormat, frame);
  const bytes = flatten({})(picture).asRgb().store('u8');
  const encoding = declareEncoding(draft, { standard: STANDARDS[matrix], full_range: fullRange });
  const [columns, rows] = [w, h].map((side) => `((${side} + 1) div 2)`);
  draft.write(`output luma: u8[2 * ${columns}, 2 * ${rows}]`);
  draft.write(`output chroma: u8[${columns}, ${rows}, 2]`);
  const padded = draft.call('repeat_edge', bytes, w, h);
  draft.write(`luma(x, y) = ${draft.call('yuv.rgb_to_luma', padded, ...encoding)}(x, y)`);
  draft.write(`chroma(x, y, c) = ${draft.call('yuv.rgb_to_chroma', bytes, w, h, ...encoding)}(x, y, c)`);
  Object.assign(draft.args, { luma, chroma });
  await run(draft, options);
  const colorSpace = { matrix, fullRange, primaries: 'bt709', transfer: 'bt709' } as VideoColorSpaceInit;
  const sizes = { codedWidth: luma.width, codedHeight: luma.height, visibleRect: { x: 0, y: 0, width, height } };
  return new VideoFrame(store.data, { ...timing, ...sizes, format, layout, colorSpace });
}

/** A frame has its own, and a <video> knows where it is. */
function timingOf(source: unknown): Partial<FrameTiming> {
  const { timestamp, duration, currentTime } = Object(source) as Fields;
  if (typeof currentTime === 'number') return { timestamp: Math.round(currentTime * MICROSECONDS) };
  return { timestamp, duration } as Partial<FrameTiming>;
}

export async function toVideoFrame(
  recipe: Recipe,
  manner: Manner,
  options: VideoFrameOptions,
): Promise<VideoFrameLike> {
  checkOptions(options, RULES);
  const own = timingOf(recipe.source);
  const { format = 'RGBA', timestamp = own.timestamp, duration = own.duration } = options;
  const timing = checkTiming({ timestamp, duration } as FrameTiming);
  if (format === 'RGBA' && (options.matrix ?? options.fullRange) !== undefined) {
    throw new AmbrotypeError('argument', "the options 'matrix' and 'fullRange' need the format 'NV12' or 'I420'");
  }
  return withDrafted(recipe, manner, options.signal, ({ picture }) =>
    format === 'RGBA' ? toRgbaFrame(picture, timing, options) : toYuvFrame(picture, format, timing, options),
  );
}
