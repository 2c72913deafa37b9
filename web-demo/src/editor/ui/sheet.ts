// Where the photo lies under an overlay, and a drawing on that overlay in the photo's own pixels.

import type { Edit } from '../model/edit.js';
import { type Size, framedSize, placementOf } from '../model/framing.js';
import type { Point } from '../model/locals.js';
import type { Shoot } from '../model/shoot.js';

const SVG = 'http://www.w3.org/2000/svg';

export function shape(tag: string, attributes: Readonly<Record<string, string | number>> = {}): SVGElement {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

export class Sheet {
  readonly #svg = shape('svg', { preserveAspectRatio: 'none', 'aria-hidden': 'true' });
  readonly #drawing = this.#svg.appendChild(shape('g'));
  #size: Size = { width: 1, height: 1 };
  #placement = new DOMMatrix();

  constructor(
    readonly overlay: HTMLElement,
    shoot: Shoot,
  ) {
    overlay.append(this.#svg);
    shoot.watch(this.#follow.bind(this));
  }

  /** Of the framed picture, in the photo's pixels. */
  get size(): Size {
    return this.#size;
  }

  draw(...shapes: SVGElement[]): void {
    this.#drawing.replaceChildren(...shapes);
  }

  /** The point of the photo at these fractions of the overlay, to a tenth of a pixel. */
  pointAt(across: number, down: number): Point {
    const shown = { x: across * this.#size.width, y: down * this.#size.height };
    const { x, y } = this.#placement.inverse().transformPoint(shown);
    return { x: Math.round(10 * x) / 10, y: Math.round(10 * y) / 10 };
  }

  /** The reverse of `pointAt`. */
  placeOf(point: Point): [across: number, down: number] {
    const { x, y } = this.#placement.transformPoint(point);
    return [x / this.#size.width, y / this.#size.height];
  }

  #follow({ photo, framing }: Edit): void {
    this.#size = framedSize(photo, framing);
    this.#placement = placementOf(photo, framing);
    const { a, b, c, d, e, f } = this.#placement;
    this.#svg.setAttribute('viewBox', `0 0 ${this.#size.width} ${this.#size.height}`);
    this.#drawing.setAttribute('transform', `matrix(${[a, b, c, d, e, f].join(' ')})`);
  }
}

/** Puts the element's centre at these fractions of its parent. */
export function putAt(part: HTMLElement, across: number, down: number): void {
  Object.assign(part.style, { left: `${100 * across}%`, top: `${100 * down}%` });
}
