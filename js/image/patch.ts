// A picture that differs from a stored one only inside a rectangle, so that the rest can be copied.

import type { Rectangle } from '../buffers/pixel-buffer.js';
import type { Code, Draft } from './draft.js';
import { type PixelType, type Plane, converted } from './planes.js';
import { whole } from './quantity.js';

export interface Patch {
  readonly stored: Plane;
  readonly area: Rectangle;
}

/** A patch is planned as if it covered the picture, since it may. */
const NEAR_EDGE = whole('edge', -(2 ** 31), 2 ** 31 - 1, 0);
const FAR_EDGE = { ...NEAR_EDGE, typical: 2048 };

function around(a: Rectangle, b: Rectangle): Rectangle {
  const [left, top] = [Math.min(a.left, b.left), Math.min(a.top, b.top)];
  const [right, bottom] = [Math.max(a.left + a.width, b.left + b.width), Math.max(a.top + a.height, b.top + b.height)];
  return { left, top, width: right - left, height: bottom - top };
}

export function widened({ stored, area }: Patch, more: Rectangle): Patch {
  return { stored, area: around(area, more) };
}

/** `inside` holds all channels side by side, in that type. */
export function patched(draft: Draft, { stored, area }: Patch, inside: Code, type: PixelType): Code {
  const { left, top, width, height } = area;
  const edges = [...draft.params(NEAR_EDGE, [left, top]), ...draft.params(FAR_EDGE, [left + width, top + height])];
  return draft.call('geometry.patched', converted(draft, stored, type), inside, ...edges);
}
