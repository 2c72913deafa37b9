// A gradient's outline over the picture, and the handles that move and shape it.

import { clamp } from '../../shared/clamp.js';
import { element } from '../../shared/dom.js';
import {
  type Gradient,
  LEAST_RADIUS,
  type LinearMask,
  type Point,
  type RadialMask,
  distance,
} from '../model/locals.js';
import type { Shoot } from '../model/shoot.js';
import { KEY_STEP, type Move, onArrows, onDrag } from './gestures.js';
import { type Sheet, putAt, shape } from './sheet.js';

interface Handle {
  readonly name: string;
  readonly at: Point;
  readonly movedTo: (point: Point) => Gradient;
}

const HANDLE_COUNT = 3;

function linearHandles(mask: LinearMask): Handle[] {
  const { from, to } = mask;
  const half = { x: (to.x - from.x) / 2, y: (to.y - from.y) / 2 };
  const centredOn = ({ x, y }: Point): Gradient => ({
    ...mask,
    from: { x: x - half.x, y: y - half.y },
    to: { x: x + half.x, y: y + half.y },
  });
  return [
    { name: 'Gradient centre', at: { x: from.x + half.x, y: from.y + half.y }, movedTo: centredOn },
    { name: 'Gradient start', at: from, movedTo: (point) => ({ ...mask, from: point }) },
    { name: 'Gradient end', at: to, movedTo: (point) => ({ ...mask, to: point }) },
  ];
}

function radialHandles(mask: RadialMask): Handle[] {
  const { centre, radii } = mask;
  const along = (name: string, axis: keyof Point): Handle => ({
    name,
    at: { ...centre, [axis]: centre[axis] + radii[axis] },
    movedTo: (point) => ({
      ...mask,
      radii: { ...radii, [axis]: Math.max(Math.abs(point[axis] - centre[axis]), LEAST_RADIUS) },
    }),
  });
  return [
    { name: 'Gradient centre', at: centre, movedTo: (point) => ({ ...mask, centre: point }) },
    along('Gradient width', 'x'),
    along('Gradient height', 'y'),
  ];
}

/** A line of `reach` each way crosses the whole picture. */
function outlineOf(mask: Gradient, reach: number): string {
  if (mask.kind === 'radial') {
    const { centre, radii } = mask;
    const halfTurn = (direction: number): string => `a${radii.x} ${radii.y} 0 0 0 ${2 * direction * radii.x} 0`;
    return `M${centre.x - radii.x} ${centre.y}${halfTurn(1)}${halfTurn(-1)}`;
  }
  const { from, to } = mask;
  const stretch = reach / Math.max(distance(from, to), LEAST_RADIUS);
  const [across, down] = [(from.y - to.y) * stretch, (to.x - from.x) * stretch];
  return [from, to].map(({ x, y }) => `M${x - across} ${y - down}L${x + across} ${y + down}`).join('');
}

export class GradientHandles {
  readonly #sheet: Sheet;
  readonly #parts: HTMLElement[];
  #handles: Handle[] = [];

  constructor(shoot: Shoot, sheet: Sheet, onChange: (mask: Gradient) => void) {
    this.#sheet = sheet;
    this.#parts = Array.from({ length: HANDLE_COUNT }, (_, index) => {
      const attributes = { role: 'group', tabindex: '0', 'aria-describedby': 'local-help' };
      const part = sheet.overlay.appendChild(element('div', { class: 'gradient-handle', ...attributes }));
      const grip = (): Move => {
        const handle = this.#handles[index];
        const [left, top] = this.#placeOf(handle);
        return (across, down) => {
          onChange(handle.movedTo(sheet.pointAt(left + across, top + down)));
        };
      };
      onDrag(part, sheet.overlay, () => ({ move: grip(), cancel: shoot.checkpoint() }));
      onArrows(part, (across, down) => {
        grip()(across * KEY_STEP, down * KEY_STEP);
      });
      return part;
    });
  }

  show(mask: Gradient | undefined): void {
    for (const part of this.#parts) part.hidden = !mask;
    if (!mask) {
      this.#sheet.draw();
      return;
    }
    const d = outlineOf(mask, 2 * (this.#sheet.size.width + this.#sheet.size.height));
    this.#sheet.draw(shape('path', { class: 'outline-shadow', d }), shape('path', { class: 'outline', d }));
    this.#handles = mask.kind === 'linear' ? linearHandles(mask) : radialHandles(mask);
    for (const [index, handle] of this.#handles.entries()) {
      this.#parts[index].setAttribute('aria-label', handle.name);
      putAt(this.#parts[index], ...this.#placeOf(handle));
    }
  }

  /** A handle outside the picture waits at its edge, where it can still be reached. */
  #placeOf({ at }: Handle): [number, number] {
    const [across, down] = this.#sheet.placeOf(at);
    return [clamp(across, 0, 1), clamp(down, 0, 1)];
  }
}
