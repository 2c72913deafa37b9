// Draws gradients and strokes as masks of bytes. A `placement` takes the photo's points to the mask's.

import { type PixelBuffer, type Rectangle, compile } from 'ambrotype';
import { isEqual, startsWith } from '../model/equal.js';
import { type Size, clamp } from '../model/framing.js';
import { type Gradient, type LocalEdit, type Mask, type MaskStroke, type Point } from '../model/locals.js';
import { LEAST_RADIUS, distance, pointsOf } from '../model/locals.js';
import BRUSH from './programs/brush.ambro?raw';
import GRADIENT from './programs/gradient.ambro?raw';

/** Takes the photo's points to where the gradient has faded out at 1. */
function unitsOf(gradient: Gradient): DOMMatrix {
  if (gradient.kind === 'radial') {
    const { centre, radii } = gradient;
    return new DOMMatrix().scale(1 / radii.x, 1 / radii.y).translate(-centre.x, -centre.y);
  }
  const { from, to } = gradient;
  return new DOMMatrix()
    .scale(1 / Math.max(distance(from, to), LEAST_RADIUS))
    .rotateFromVector(to.x - from.x, from.y - to.y)
    .translate(-from.x, -from.y);
}

async function drawGradient(gradient: Gradient, size: Size, placement: DOMMatrix): Promise<PixelBuffer> {
  const { a: ux, c: uy, e: u0, b: vx, d: vy, f: v0 } = unitsOf(gradient).multiply(placement.inverse());
  const { feather, isInverted } = gradient.kind === 'radial' ? gradient : { feather: 1, isInverted: false };
  const shape = { feather, is_radial: gradient.kind === 'radial', is_inverted: isInverted };
  const pipeline = await compile(GRADIENT);
  return (await pipeline.run({ w: size.width, h: size.height, ux, uy, u0, vx, vy, v0, ...shape })).mask;
}

/** It is a gradient that has faded out before it reaches the picture. */
export function emptyMask(size: Size): Promise<PixelBuffer> {
  return drawGradient({ kind: 'linear', from: { x: -2, y: 0 }, to: { x: -1, y: 0 } }, size, new DOMMatrix());
}

/** The part of a picture that lies within `reach` of the box round these points. It may be empty. */
export function boxAround(points: readonly Point[], reach: number, { width, height }: Size): Rectangle {
  const span = (axis: keyof Point, side: number): [number, number] => {
    const least = points.reduce((found, point) => Math.min(found, point[axis]), Infinity);
    const most = points.reduce((found, point) => Math.max(found, point[axis]), -Infinity);
    return [clamp(Math.floor(least - reach), 0, side), clamp(Math.ceil(most + reach), 0, side)];
  };
  const [[left, right], [top, bottom]] = [span('x', width), span('y', height)];
  return { left, top, width: right - left, height: bottom - top };
}

/** How many of the mask's pixels there are to one of the photo's. */
export const scaleOf = ({ a, b, c, d }: DOMMatrix): number => Math.sqrt(Math.abs(a * d - b * c));

/** Paints on `mask`. The stroke's first `drawn` points are there already. */
export async function drawStroke(
  mask: PixelBuffer,
  stroke: MaskStroke,
  placement: DOMMatrix,
  drawn = 0,
): Promise<void> {
  const pipeline = await compile(BRUSH);
  const { feather, erases } = stroke;
  const radius = stroke.radius * scaleOf(placement);
  const points = pointsOf(stroke.path).map((point) => placement.transformPoint(point));
  for (let index = drawn; index < points.length; index++) {
    const [from, to] = [points[Math.max(index - 1, 0)], points[index]];
    const box = boxAround([from, to], radius + 1, mask);
    if (box.width * box.height === 0) continue;
    const ends = { from_x: from.x - box.left, from_y: from.y - box.top, to_x: to.x - box.left, to_y: to.y - box.top };
    const part = mask.crop(box);
    pipeline.runSync({ before: part, mask: part, ...ends, radius, feather, erases });
  }
}

/** Whether `strokes` come of painting on from where `earlier` stopped. */
function continues(strokes: readonly MaskStroke[], earlier: readonly MaskStroke[]): boolean {
  const [last, same] = [earlier.at(-1), strokes.at(earlier.length - 1)];
  if (!last || !same) return !last;
  const asItWas = { ...same, path: same.path.slice(0, last.path.length) };
  return isEqual(asItWas, last) && startsWith(strokes, earlier.slice(0, -1));
}

interface Drawn {
  readonly mask: Mask;
  readonly pixels: PixelBuffer;
}

async function redraw(mask: Mask, size: Size, placement: DOMMatrix, old?: Drawn): Promise<PixelBuffer> {
  if (old && isEqual(old.mask, mask)) return old.pixels;
  if (mask.kind !== 'brush') return drawGradient(mask, size, placement);
  const isContinued = old?.mask.kind === 'brush' && continues(mask.strokes, old.mask.strokes);
  const earlier = isContinued ? old.mask.strokes : [];
  const pixels = isContinued ? old.pixels : await emptyMask(size);
  for (let index = Math.max(earlier.length - 1, 0); index < mask.strokes.length; index++) {
    await drawStroke(pixels, mask.strokes[index], placement, (earlier.at(index)?.path.length ?? 0) / 2);
  }
  return pixels;
}

/** The masks of one picture's local edits. Each is kept, so that painting draws only what is new. */
export class Masks {
  readonly #size: Size;
  readonly #placement: DOMMatrix;
  readonly #drawn = new Map<string, Drawn>();

  constructor({ width, height }: Size, placement: DOMMatrix) {
    this.#size = { width, height };
    this.#placement = placement;
  }

  /** The result holds until the next call for the same edit. */
  async of({ id, mask }: LocalEdit): Promise<PixelBuffer> {
    const pixels = await redraw(mask, this.#size, this.#placement, this.#drawn.get(id));
    this.#drawn.set(id, { mask, pixels });
    return pixels;
  }

  keepOnly(locals: readonly LocalEdit[]): void {
    for (const id of this.#drawn.keys()) if (!locals.some((local) => local.id === id)) this.#drawn.delete(id);
  }
}
