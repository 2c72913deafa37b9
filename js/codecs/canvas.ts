// Canvases, which phones allow only up to 4096 x 4096 pixels.

import { AmbrotypeError } from '../errors.js';

type Context = OffscreenCanvasRenderingContext2D;

const PROBE_SIDE = 8;
/** Some browsers nudge a few values by a level or two against fingerprinting, which cannot be seen. */
const TOLERATED_NOISE = 2;

function createContext(width: number, height: number, colorType: string, colorSpace?: PredefinedColorSpace): Context {
  const settings = { willReadFrequently: true, colorType, colorSpace };
  const context = new OffscreenCanvas(width, height).getContext('2d', settings);
  if (context) return context;
  throw new AmbrotypeError('limit', `this browser has no canvas of ${width} x ${height}`);
}

/** Phones also limit all canvases together, and count those that wait to be collected. */
export function release({ canvas }: Context): void {
  canvas.width = canvas.height = 0;
}

/** Not remembered, since the user may allow or forbid it at any time. */
export function checkReadBack(): void {
  const context = createContext(PROBE_SIDE, PROBE_SIDE, 'unorm8');
  const written = new ImageData(PROBE_SIDE, PROBE_SIDE);
  written.data.set(written.data.map((_, at) => (at % 4 === 3 ? 255 : at)));
  context.putImageData(written, 0, 0);
  const { data } = context.getImageData(0, 0, PROBE_SIDE, PROBE_SIDE);
  release(context);
  if (data.every((value, at) => Math.abs(value - written.data[at]) <= TOLERATED_NOISE)) return;
  const advice = 'allow this site to read canvas data, or turn off its protection against fingerprinting';
  throw new AmbrotypeError('unsupported', `this browser scrambles what is read from a canvas: ${advice}`);
}

/** One whose pixels can be read again. */
export function contextOfSize(
  width: number,
  height: number,
  colorType: string,
  colorSpace?: PredefinedColorSpace,
): Context {
  checkReadBack();
  return createContext(width, height, colorType, colorSpace);
}

export function hasP3Canvas(): boolean {
  const context = createContext(1, 1, 'unorm8', 'display-p3');
  const { colorSpace } = context.getImageData(0, 0, 1, 1);
  release(context);
  return colorSpace === 'display-p3';
}
