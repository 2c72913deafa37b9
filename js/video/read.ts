// Makes a video frame the source of a draft, so that its conversion fuses with the steps that follow.

import { type Drawable, isVideoFrame } from '../buffers/drawables.js';
import { bufferReader } from '../buffers/forms.js';
import type { Loans } from '../buffers/loans.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { Room } from '../codecs/read/opened.js';
import { STRAIGHT, readBack } from '../codecs/read/read-back.js';
import { causedBy } from '../errors.js';
import { spaceNamed } from '../image/colour-spaces.js';
import type { Code, Draft } from '../image/draft.js';
import { placedInSource } from '../image/frames.js';
import { isOpaque } from '../image/opacity.js';
import { type Frame, Picture, type Size } from '../image/picture.js';
import { whole } from '../image/quantity.js';
import { orient } from '../image/steps/turns.js';
import { resample } from '../image/steps/resample.js';
import { toGamut } from '../image/to-gamut.js';
import { loadHeap } from '../targets/wasm/heap.js';
import { type YuvEncoding, encodingOf, spaceOf } from './colours.js';
import { YUV_FORMATS, type YuvFormat, copyPixels, copyPlanes } from './planes.js';

export interface Reading {
  readonly draft: Draft;
  /** Holds the pixels until the draft has been run. */
  readonly loans: Loans;
  /** What a message calls the source. */
  readonly name: string;
}

/** It is to be turned clockwise, and then flipped left to right. Not all browsers have these. */
type TurnedFrame = VideoFrame & { readonly rotation?: number; readonly flip?: boolean };

const RGB = 3;
const RGBA = 4;
const RGB_FORMAT = /^(RGB|BGR)[AX]$/;
const SRGB = spaceNamed('srgb');
const STANDARD = whole('standard', 601, 2020, 709);
const FULL_RANGE = whole('full_range', 0, 1, 0);
/** EXIF's tags, by quarter turns. */
const ORIENTATIONS = { plain: [1, 6, 3, 8], flipped: [2, 5, 4, 7] };
const RGBA_BYTES = { name: 'frame', type: 'u8', extents: ['w', 'h', '4'], fixed: [null, null, RGBA] } as const;

/** As params, so that a stream may change them without compiling. */
export function declareEncoding(draft: Draft, { standard, full_range }: YuvEncoding): Code[] {
  return [draft.param(STANDARD, standard), `${draft.param(FULL_RANGE, Number(full_range))} == 1`];
}

function frameOf(draft: Draft, { width, height }: Size): Frame {
  return { width, height, w: draft.name('w'), h: draft.name('h') };
}

/** RGBA, like all that a browser draws. Without `alpha` it is opaque. */
function pictureOf(draft: Draft, frame: Frame, colour: Code, alpha?: Code): Picture {
  const opacity = alpha ?? draft.call('pixels.to_bytes', draft.call('pixels.opaque'));
  const stage = draft.call('pixels.with_alpha', colour, opacity, RGB);
  return Picture.stored(draft, { stage, type: 'u8' }, RGBA, frame).withOpacityTest(() => !alpha);
}

/** Takes four bytes a pixel. */
function declareSource(draft: Draft, pixels: PixelBuffer): { frame: Frame; stage: Code } {
  const frame = frameOf(draft, pixels);
  return { frame, stage: draft.input('source', pixels, 'u8', [frame.w, frame.h, String(RGBA)]) };
}

function draftRgba(draft: Draft, pixels: PixelBuffer, isKnownOpaque: boolean): Picture {
  const { frame, stage } = declareSource(draft, pixels);
  return Picture.stored(draft, { stage, type: 'u8' }, RGBA, frame).withOpacityTest(() => isKnownOpaque);
}

async function draftYuv(reading: Reading, source: VideoFrame, format: YuvFormat): Promise<Picture | undefined> {
  const { draft, loans, name } = reading;
  const encoding = encodingOf(source.colorSpace);
  if (!encoding) return undefined;
  const { luma, chroma, alpha } = await copyPlanes(name, source, format, loans);
  const { across, down } = format;
  const frame = frameOf(draft, luma);
  const sides = [frame.w, frame.h];
  const samples = [`(${frame.w} + ${across - 1}) div ${across}`, `(${frame.h} + ${down - 1}) div ${down}`, '2'];
  const planes = [draft.input('luma', luma, 'u8', sides), draft.input('chroma', chroma, 'u8', samples)];
  const colour = draft.call('yuv.yuv_to_rgb', ...planes, ...declareEncoding(draft, encoding), across, down);
  const opacity = alpha && draft.call('pixels.from_plane', draft.input('alpha', alpha, 'u8', sides));
  return pictureOf(draft, frame, colour, opacity);
}

/** Gives nothing if a pixel shows through: a canvas's frame has its colours times alpha, and does not say so. */
async function draftRgb(reading: Reading, source: VideoFrame, asked?: 'RGBA'): Promise<Picture | undefined> {
  const { draft, loans, name } = reading;
  const format = asked ?? source.format ?? '';
  const pixels = await copyPixels(name, source, loans, asked);
  if (!pixels) return undefined;
  if (format.endsWith('A') && !isOpaque(bufferReader(await loadHeap(), RGBA_BYTES)(pixels))) return undefined;
  if (format === 'RGBA') return draftRgba(draft, pixels, true);
  const { frame, stage } = declareSource(draft, pixels);
  return pictureOf(draft, frame, format.startsWith('BGR') ? draft.call('yuv.bgr_to_rgb', stage) : stage);
}

/** In the draft's gamut, but as it lies in the frame. Gives nothing if only drawing it will do. */
async function draftStored(reading: Reading, source: VideoFrame): Promise<Picture | undefined> {
  const { format, colorSpace } = source;
  const yuv = YUV_FORMATS[format ?? ''];
  if (!yuv && !RGB_FORMAT.test(format ?? '')) {
    const converted = await draftRgb(reading, source, 'RGBA');
    return converted && toGamut(converted, SRGB, 'u8');
  }
  // A frame from an image names no primaries if the image has a profile of its own.
  if (!yuv && !colorSpace.primaries) return undefined;
  const space = spaceOf(colorSpace);
  if (!space) return undefined;
  const picture = await (yuv ? draftYuv(reading, source, yuv) : draftRgb(reading, source));
  return picture && toGamut(picture, space, 'u8');
}

async function draftDrawn(reading: Reading, source: Drawable, size: Size): Promise<Picture> {
  const { draft, loans, name } = reading;
  const bitmap = await createImageBitmap(source, STRAIGHT).catch((error: unknown) => {
    throw causedBy('format', `${name} is broken, closed or empty`, error);
  });
  try {
    const heap = await loadHeap();
    const room: Room = (bytes) => Promise.resolve(loans.take(heap, 'u8', bytes));
    const { width, height } = bitmap;
    const pixels = await readBack(name, bitmap, { width, height }, { isStraight: true, signal: draft.signal, room });
    const picture = draftRgba(draft, pixels, isOpaque(bufferReader(heap, RGBA_BYTES)(pixels)));
    return fitted(toGamut(picture, SRGB, 'u8'), size);
  } finally {
    bitmap.close();
  }
}

/** Pixels need not be square. A tensor's points are then counted from what this gives. */
function fitted(picture: Picture, { width, height }: Size): Picture {
  return placedInSource(resample(picture, { width, height }, { kernel: 'linear', linear: false }), undefined);
}

/** As a browser would show it at this size: the visible part, upright, and in the draft's gamut. */
export async function draftDrawable(reading: Reading, source: Drawable, size: Size): Promise<Picture> {
  if (!isVideoFrame(source)) return draftDrawn(reading, source, size);
  const { rotation = 0, flip }: TurnedFrame = source;
  const stored = await draftStored(reading, source);
  if (!stored) return draftDrawn(reading, source, size);
  const upright = orient(ORIENTATIONS[flip ? 'flipped' : 'plain'][rotation / 90]);
  return fitted(await upright(stored), size);
}
