// Finds the part of a picture that `cover` should keep, by libvips's two strategies.

import type { Rectangle } from '../../buffers/pixel-buffer.js';
import type { Code } from '../draft.js';
import { newFrame } from '../frames.js';
import type { Picture, Size } from '../picture.js';
import { normalized } from '../planes.js';
import { real, whole } from '../quantity.js';
import { readBack, toFloats } from '../results.js';
import { type Corner, type Strategy, around } from './gravity.js';
import { overAllFrames } from './measuring.js';
import { SHRUNK_SIDE } from './resample.js';

/** Attention is judged on this many cells a side, each made from so many pixels a side. */
const CELLS = 32;
const SAMPLES = 8;
const SIGMA = real('sigma', 1, 5, 3);
/** Entropy takes the excess off in at most this many slices. */
const TURNS = 8;
const CUT_COUNT = whole('cuts', 2, 4 * (TURNS + 1), 16);
const LEVELS = 256;

const added = (first: number, second: number): number => first + second;

/** Pixels from all over the picture, in a draft for wasm. That costs far less than a second resize. */
async function sampled(picture: Picture, size: Size): Promise<Picture> {
  const { draft, frame } = picture;
  const to = newFrame(picture, size, SHRUNK_SIDE);
  const samples = picture.move((f) => draft.call('resize.resize_nearest', f, frame.w, frame.h, to.w, to.h), to);
  return draft.isForGpu ? readBack(samples, 'u8', { signal: draft.signal }) : samples;
}

/** Floats, with alpha beside them if there is any. */
function overBlack(picture: Picture): Code {
  const { stage, white } = picture.weighted('srgb');
  return normalized(picture.draft, stage, white);
}

async function attentionOf(original: Picture, sigma: number): Promise<Float32Array> {
  const side = CELLS * SAMPLES;
  const picture = (await sampled(original, { width: side, height: side })).asRgb();
  const { draft } = picture;
  const cells = draft.call(
    'resize.shrink',
    overBlack(picture),
    side,
    side,
    CELLS,
    CELLS,
    draft.use('resize.lanczos3'),
    3,
  );
  const map = draft.call('interest.attention', cells, CELLS, CELLS, draft.param(SIGMA, sigma));
  return toFloats(draft, `${map}(k % ${CELLS}, k div ${CELLS})`, CELLS * CELLS);
}

async function byAttention(picture: Picture, kept: Size, all: Size): Promise<Corner> {
  const diagonal = CELLS * Math.hypot(kept.width / all.width, kept.height / all.height);
  const scores = await overAllFrames(picture, (copy) => attentionOf(copy, Math.max(diagonal / 10, 1)), added);
  const [least, most] = [Math.min(...scores), Math.max(...scores)];
  // In a plain picture, only rounding would decide.
  if (!(most - least > 1e-4 * (Math.abs(most) + 1))) return around({ x: 0.5, y: 0.5 }, kept, all);
  const best = scores.indexOf(most);
  return around({ x: ((best % CELLS) + 0.5) / CELLS, y: (Math.floor(best / CELLS) + 0.5) / CELLS }, kept, all);
}

/** Where the columns and the rows are cut into cells, and each cell's count of each level in each channel. */
interface Grid {
  readonly columns: Int32Array;
  readonly rows: Int32Array;
  readonly counts: Float32Array;
}

/** Wherever a slice can start or end, in rising order. The last slice that is taken may be thinner. */
function cutsOf(side: number, excess: number, slice: number): Int32Array {
  const depths = Array.from({ length: TURNS + 1 }, (_, turn) => [turn * slice, turn * slice + (excess % slice)]);
  const reached = depths.flat().filter((depth) => depth <= excess);
  return Int32Array.from(new Set(reached.flatMap((depth) => [depth, side - depth]))).sort();
}

async function countsOf(original: Picture, size: Size, cuts: readonly Int32Array[]): Promise<Float32Array> {
  const picture = await sampled(original, size);
  const { draft, frame, channels } = picture;
  const bytes = picture.hasAlpha ? draft.call('pixels.to_bytes', overBlack(picture)) : picture.store('u8');
  const lines = cuts.flatMap((places) => {
    const count = draft.param(CUT_COUNT, places.length);
    return [draft.input('cuts', places, 'i32', [count]), count];
  });
  const counts = draft.call('interest.cell_histograms', bytes, frame.w, frame.h, ...lines);
  const bins = LEVELS * channels;
  const cells = (cuts[0].length - 1) * (cuts[1].length - 1);
  return toFloats(draft, `${counts}(k % ${LEVELS}, k div ${LEVELS} % ${channels}, k div ${bins})`, bins * cells);
}

function entropyIn({ columns, rows, counts }: Grid, { left, top, width, height }: Rectangle): number {
  const across = columns.length - 1;
  const histogram = new Float64Array(counts.length / (across * (rows.length - 1)));
  for (let row = rows.indexOf(top); rows[row] < top + height; row++) {
    for (let column = columns.indexOf(left); columns[column] < left + width; column++) {
      const first = (row * across + column) * histogram.length;
      for (let bin = 0; bin < histogram.length; bin++) histogram[bin] += counts[first + bin];
    }
  }
  const total = histogram.reduce(added);
  return histogram.reduce((sum, count) => (count > 0 ? sum - (count / total) * Math.log2(count / total) : sum), 0);
}

/** Takes the duller of two opposite slices off, again and again. */
function whittled(grid: Grid, all: Size, kept: Size, slice: number): Rectangle {
  const rest = { left: 0, top: 0, width: all.width, height: all.height };
  const cut = (start: 'left' | 'top', side: keyof Size): void => {
    const thickness = Math.min(rest[side] - kept[side], slice);
    if (thickness === 0) return;
    const near = { ...rest, [side]: thickness };
    const far = { ...near, [start]: rest[start] + rest[side] - thickness };
    if (entropyIn(grid, near) < entropyIn(grid, far)) rest[start] += thickness;
    rest[side] -= thickness;
  };
  for (let turn = 0; turn < TURNS; turn++) {
    cut('left', 'width');
    cut('top', 'height');
  }
  return rest;
}

async function byEntropy(picture: Picture, kept: Size, all: Size): Promise<Corner> {
  // Enlarging adds nothing to count.
  const size = { width: Math.min(all.width, picture.frame.width), height: Math.min(all.height, picture.frame.height) };
  const excessOf = (side: keyof Size): number => Math.floor(((all[side] - kept[side]) * size[side]) / all[side]);
  const [across, down] = [excessOf('width'), excessOf('height')];
  const slice = Math.max(Math.ceil(Math.max(across, down) / TURNS), 1);
  const [columns, rows] = [cutsOf(size.width, across, slice), cutsOf(size.height, down, slice)];
  const counts = await overAllFrames(picture, (copy) => countsOf(copy, size, [columns, rows]), added);
  const grid = { columns, rows, counts };
  const { left, top } = whittled(grid, size, { width: size.width - across, height: size.height - down }, slice);
  return {
    left: Math.round((all.width - kept.width) * (across > 0 ? left / across : 0.5)),
    top: Math.round((all.height - kept.height) * (down > 0 ? top / down : 0.5)),
  };
}

/** Where `kept` goes in the picture, once that has the size `all`. */
export function mostInteresting(picture: Picture, strategy: Strategy, kept: Size, all: Size): Promise<Corner> {
  return (strategy === 'attention' ? byAttention : byEntropy)(picture, kept, all);
}
