// Draws gradients and strokes as masks of bytes. A `placement` takes the photo's points to the mask's.

import { type PixelBuffer, type Rectangle, compile } from 'ambrotype';
import { clamp } from '../../shared/clamp.js';
import { isEqual, startsWith } from '../model/equal.js';
import type { Size } from '../model/framing.js';
import { type Gradient, type LocalEdit, type Mask, type MaskStroke, type Point, type Stroke } from '../model/locals.js';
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
function boxAround(points: readonly Point[], reach: number, { width, height }: Size): Rectangle {
  const span = (axis: keyof Point, side: number): [number, number] => {
    const least = points.reduce((found, point) => Math.min(found, point[axis]), Infinity);
    const most = points.reduce((found, point) => Math.max(found, point[axis]), -Infinity);
    return [clamp(Math.floor(least - reach), 0, side), clamp(Math.ceil(most + reach), 0, side)];
  };
  const [[left, right], [top, bottom]] = [span('x', width), span('y', height)];
  return { left, top, width: right - left, height: bottom - top };
}

/** How many of the mask's pixels there are to one of the photo's. */
const scaleOf = ({ a, b, c, d }: DOMMatrix): number => Math.sqrt(Math.abs(a * d - b * c));

/** The part of a picture that a stroke covers, with a margin in its pixels. */
export function boxOf({ radius, path }: Stroke, placement: DOMMatrix, margin: number, size: Size): Rectangle {
  const points = pointsOf(path).map((point) => placement.transformPoint(point));
  return boxAround(points, radius * scaleOf(placement) + margin, size);
}

/** Paints on `mask`. */
export async function drawStroke(mask: PixelBuffer, stroke: MaskStroke, placement: DOMMatrix): Promise<void> {
  const pipeline = await compile(BRUSH);
  const { feather, erases } = stroke;
  const radius = stroke.radius * scaleOf(placement);
  const points = pointsOf(stroke.path).map((point) => placement.transformPoint(point));
  for (const [index, to] of points.entries()) {
    const from = points[Math.max(index - 1, 0)];
    const box = boxAround([from, to], radius + 1, mask);
    if (box.width * box.height === 0) continue;
    const ends = { from_x: from.x - box.left, from_y: from.y - box.top, to_x: to.x - box.left, to_y: to.y - box.top };
    const part = mask.crop(box);
    pipeline.runSync({ before: part, mask: part, ...ends, radius, feather, erases });
  }
}

async function drawMask(mask: Mask, size: Size, placement: DOMMatrix): Promise<PixelBuffer> {
  if (mask.kind !== 'brush') return drawGradient(mask, size, placement);
  const pixels = await emptyMask(size);
  for (const stroke of mask.strokes) await drawStroke(pixels, stroke, placement);
  return pixels;
}

function unionOf(boxes: readonly Rectangle[], size: Size): Rectangle {
  const corners = boxes.flatMap(({ left, top, width, height }) => pointsOf([left, top, left + width, top + height]));
  return boxes.length > 0 ? boxAround(corners, 0, size) : { left: 0, top: 0, width: 0, height: 0 };
}

/** The strokes that turn one mask into the other, if that comes of painting on from where the first stopped. */
function paintedSince(earlier: Mask, mask: Mask): MaskStroke[] | undefined {
  if (earlier.kind !== 'brush' || mask.kind !== 'brush') return isEqual(earlier, mask) ? [] : undefined;
  if (startsWith(mask.strokes, earlier.strokes)) return mask.strokes.slice(earlier.strokes.length);
  const index = earlier.strokes.length - 1;
  const [last, longer] = [earlier.strokes[index], mask.strokes.at(index)];
  if (!longer || !startsWith(mask.strokes, earlier.strokes.slice(0, index))) return undefined;
  if (!isEqual({ ...longer, path: longer.path.slice(0, last.path.length) }, last)) return undefined;
  return [{ ...longer, path: longer.path.slice(last.path.length - 2) }, ...mask.strokes.slice(index + 1)];
}

/** The masks of one picture's local edits. Each is kept, so that painting draws only what is new. */
export class Masks {
  readonly #size: Size;
  readonly #placement: DOMMatrix;
  #drawn = new Map<string, { readonly mask: Mask; readonly pixels: PixelBuffer }>();

  constructor({ width, height }: Size, placement: DOMMatrix) {
    this.#size = { width, height };
    this.#placement = placement;
  }

  /** As of the last update. */
  get(id: string): PixelBuffer | undefined {
    return this.#drawn.get(id)?.pixels;
  }

  /** Gives a mask for each, which the next update may change, and a box that holds all that this one has changed. */
  async update(locals: readonly LocalEdit[]): Promise<{ masks: PixelBuffer[]; changed: Rectangle }> {
    const [size, placement, old] = [this.#size, this.#placement, this.#drawn];
    const boxes: Rectangle[] = [];
    this.#drawn = new Map();
    for (const { id, mask } of locals) {
      const earlier = old.get(id);
      const added = earlier && paintedSince(earlier.mask, mask);
      const pixels = added ? earlier.pixels : await drawMask(mask, size, placement);
      for (const stroke of added ?? []) await drawStroke(pixels, stroke, placement);
      boxes.push(...(added?.map((stroke) => boxOf(stroke, placement, 1, size)) ?? [{ left: 0, top: 0, ...size }]));
      this.#drawn.set(id, { mask, pixels });
    }
    return { masks: [...this.#drawn.values()].map(({ pixels }) => pixels), changed: unionOf(boxes, size) };
  }
}
