// Boxes of a buffer: the regions that callers ask for, and the parts of the inputs that those need.

import type { Supplied } from '../buffers/forms.js';
import { type Numbers, elementCount, show } from '../buffers/geometry.js';
import { type Rectangle, checkInteger } from '../buffers/pixel-buffer.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError, badArgument, unknownName } from '../errors.js';
import { isObject, ownField } from '../options.js';

/** What it leaves out starts at 0 and runs to the end. */
export type RegionRequest = Partial<Rectangle> | { readonly origin?: Numbers; readonly shape?: Numbers };

export interface RegionOptions {
  /** The part to compute: of every output that has its dimensions, or of outputs by name. */
  readonly region?: RegionRequest | Readonly<Record<string, RegionRequest | undefined>>;
}

export class Region implements Rectangle {
  constructor(
    readonly origin: Numbers,
    readonly shape: Numbers,
  ) {}

  get left(): number {
    return this.origin.at(0) ?? 0;
  }

  get top(): number {
    return this.origin.at(1) ?? 0;
  }

  get width(): number {
    return this.shape.at(0) ?? 1;
  }

  get height(): number {
    return this.shape.at(1) ?? 1;
  }
}

export function withSpan({ origin, shape }: Region, dimension: number, first: number, extent: number): Region {
  return new Region(origin.with(dimension, first), shape.with(dimension, extent));
}

type Ends = readonly [origin: readonly unknown[], shape: readonly unknown[]];

function readRequest(request: unknown): Ends {
  if (!isObject(request)) throw badArgument('a region', 'an object', request);
  const isGeneral = 'origin' in request || 'shape' in request;
  const fields = isGeneral ? ['origin', 'shape'] : ['left', 'top', 'width', 'height'];
  for (const name of Object.keys(request)) {
    if (!fields.includes(name)) throw unknownName('region field', name, fields);
  }
  const { left, top, width, height, origin = [left, top], shape = [width, height] } = request;
  if (Array.isArray(origin) && Array.isArray(shape)) return [origin, shape];
  throw badArgument("a region's origin and shape", 'lists', [origin, shape]);
}

function rankOf(ends: Ends): number {
  return Math.max(...ends.map((list) => list.findLastIndex((value) => value !== undefined))) + 1;
}

export function regionWithin(whole: Numbers, ends: Ends, name: string): Region {
  const inside = `${name}, in ${show(whole)},`;
  if (rankOf(ends) > whole.length) throw new AmbrotypeError('argument', `${inside} has too many dimensions`);
  const check = (end: number, dimension: number, most: number, fallback: number): number =>
    checkInteger(`${end ? 'shape' : 'origin'}[${dimension}] of ${inside}`, ends[end][dimension] ?? fallback, 0, most);
  const origin = whole.map((extent, dimension) => check(0, dimension, extent, 0));
  const rest = whole.map((extent, dimension) => extent - origin[dimension]);
  return new Region(
    origin,
    rest.map((most, dimension) => check(1, dimension, most, most)),
  );
}

/** The region of each output, from the `region` option. */
export function outputRegions(
  outputs: readonly BufferDeclaration[],
  wholes: readonly Numbers[],
  option: object = {},
): Region[] {
  const names = outputs.map(({ name }) => name);
  const isByName = Object.values(option).some(isObject);
  const unknown = isByName && Object.keys(option).find((name) => !names.includes(name));
  if (unknown) throw unknownName('output', unknown, names);
  return names.map((name, index) => {
    const ends = readRequest(isByName ? (ownField(option, name) ?? {}) : option);
    const fits = (whole: Numbers): boolean => rankOf(ends) <= whole.length;
    const isForOthers = !isByName && !fits(wholes[index]) && wholes.some(fits);
    return regionWithin(wholes[index], isForOthers ? [[], []] : ends, `the region of '${name}'`);
  });
}

/** Where each view starts. Those of a stack follow one another, with the first dimension innermost. */
export function viewOrigins({ shape, views }: Supplied): Numbers[] {
  let passed = 0;
  return views.map((view) => {
    const origin = shape.map(
      (extent, dimension) => Math.floor(passed / elementCount(shape.slice(0, dimension))) % extent,
    );
    passed += elementCount(view.shape);
    return origin;
  });
}

export function cropSupplied(supplied: Supplied, origin: Numbers, shape: Numbers): Supplied {
  if (!supplied.isStack) return { shape, views: [supplied.views[0].crop(origin, shape)], isStack: false };
  const starts = viewOrigins(supplied);
  const views = supplied.views.filter((view, index) =>
    starts[index].every(
      (at, dimension) =>
        dimension < view.shape.length || (at >= origin[dimension] && at < origin[dimension] + shape[dimension]),
    ),
  );
  return { ...supplied, shape, views: views.map((view) => view.crop(origin, shape)) };
}
