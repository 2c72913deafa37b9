// Draws an edit at screen size, and as a thumbnail.

import type { PixelBuffer } from 'ambrotype';
import { image } from 'ambrotype/image';
import { newId } from '../../shared/ids.js';
import type { Target } from '../../shared/target-switch.js';
import { type Edit, type LoadedFile, type Photo, type PhotoFacts, unedited } from '../model/edit.js';
import {
  type Size,
  UNCROPPED,
  WHOLE_FRAME,
  framedSize,
  limitedSize,
  scaleToFit,
  scaledSize,
} from '../model/framing.js';
import { type Developed, Developer, toRgba } from './developer.js';
import { decodePhoto } from './files.js';
import { histogramOf } from './histogram.js';
import { Memo } from './memo.js';
import { chainOf } from './steps.js';

export interface View extends Size {
  /** If so the whole picture is drawn, at a scale that straightening does not change. */
  readonly isCropping: boolean;
  /** The id of a local edit whose mask is to be shown in red. */
  readonly shownMask?: string;
}

/** The parts of an `ImageData`. Chromium copies a whole one twice on its way to the page, even if told to move its data. */
export type Pixels = Pick<ImageData, 'data' | 'width' | 'height' | 'colorSpace'>;

export interface Frame {
  readonly after: Pixels;
  /** Framed alike, but with no other change. It is left out while it stays the same. */
  readonly before?: ImageData;
  /** Red, green and blue. */
  readonly histogram: readonly Uint32Array[];
}

const WITH_MASK_IN_RED = `
  def step(src, w, h, mask) = {
    tinted(x, y, c) = lerp(src(x, y, c), c == 0 ? 1 : 0.1, mask(x, y) * (0.55 / 255))
    tinted
  }`;
const MINIATURE_SIDE = 192;

async function miniatureOf({ colourSpace, miniature: { bytes, width, height } }: Photo): Promise<PixelBuffer> {
  const pixels = { data: new Uint8Array(await bytes.arrayBuffer()), width, height, colorSpace: colourSpace };
  return toRgba(image(pixels));
}

/** Firefox can show only sRGB. The edit and the export keep their wider colours there too. */
async function forScreen(pixels: PixelBuffer): Promise<ImageData> {
  return pixels.colorSpace && !('colorSpace' in ImageData.prototype)
    ? image(pixels).toImageData()
    : pixels.toImageData();
}

export class Preview {
  readonly #decoded = new Memo<PixelBuffer>();
  readonly #shrunk = new Memo<PixelBuffer>();
  readonly #developers = { wasm: new Developer('wasm'), webgpu: new Developer('webgpu') };
  readonly #thumbnails = new Developer('wasm');
  #lastBefore: PixelBuffer | undefined;

  async open(file: LoadedFile): Promise<PhotoFacts> {
    const whole = await this.#pixelsOf(file);
    const { width, height, isOpaque } = await image(whole).stats();
    const size = limitedSize(whole, MINIATURE_SIDE);
    const { data } = await toRgba(chainOf(whole, { isOpaque }, 'wasm').resize({ ...size, fit: 'fill' }));
    const bytes = new Blob([data as Uint8Array<ArrayBuffer>]);
    return {
      width,
      height,
      isOpaque,
      colourSpace: whole.colorSpace ?? 'srgb',
      miniature: { id: newId(), bytes, ...size },
    };
  }

  /** `spare` holds an earlier frame, and saves the time that the first touch of new memory takes. */
  async draw(edit: Edit, view: View, target: Target, spare?: Uint8ClampedArray): Promise<Frame> {
    const { before, after, masks } = await this.#render(edit, view, target, spare);
    const histogram = await histogramOf(after);
    const mask = view.shownMask && masks.get(view.shownMask);
    if (mask) await toRgba(image(after).apply(WITH_MASK_IN_RED, { mask }), after);
    const isNewBefore = before !== this.#lastBefore;
    this.#lastBefore = before;
    const { data, width, height, colorSpace } = await forScreen(after);
    return {
      after: { data, width, height, colorSpace },
      before: isNewBefore ? await forScreen(before) : undefined,
      histogram,
    };
  }

  async thumbnail(edit: Edit): Promise<ImageData> {
    const small = await miniatureOf(edit.photo);
    const { after } = await this.#thumbnails.develop(small, small.width / edit.photo.width, edit);
    return forScreen(after);
  }

  /** Throws if the edit's LUT or step is at fault. It uses the CPU, where a step that never ends can be stopped. */
  async check(edit: Edit, view: View): Promise<void> {
    await this.#render(edit, view, 'wasm');
  }

  /** Compiles the stages that are skipped while neutral, before any slider calls for them. */
  async rehearse(photo: Photo): Promise<void> {
    const plain = unedited(photo);
    const sliders = { ...plain.sliders, denoise: 1, clarity: 1, sharpen: 1 };
    const edit = { ...plain, sliders, framing: { ...WHOLE_FRAME, straighten: 1 } };
    const [small, understudy] = [await miniatureOf(photo), new Developer('wasm')];
    for (const scale of [0.5, 1]) await understudy.develop(small, scale, edit);
  }

  #pixelsOf(file: LoadedFile): Promise<PixelBuffer> {
    return this.#decoded.get([file.id], () => decodePhoto(file));
  }

  async #render(edit: Edit, view: View, target: Target, spare?: Uint8ClampedArray): Promise<Developed> {
    const { photo } = edit;
    const framing = view.isCropping ? { ...edit.framing, crop: UNCROPPED } : edit.framing;
    const shown = framedSize(photo, view.isCropping ? { ...framing, straighten: 0 } : framing);
    const scale = Math.min(scaleToFit(shown, view), 1);
    const size = scaledSize(photo, scale);
    const shrunk = await this.#shrunk.get([photo.id, size, target], async () =>
      toRgba(chainOf(await this.#pixelsOf(photo), photo, target).resize({ ...size, fit: 'fill' })),
    );
    return this.#developers[target].develop(shrunk, scale, { ...edit, framing }, spare);
  }
}
