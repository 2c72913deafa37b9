// A round brush over the picture, for a pointer or the keyboard.

import { clamp } from '../../shared/clamp.js';
import { element } from '../../shared/dom.js';
import { LEAST_RADIUS, type Stroke, distance } from '../model/locals.js';
import type { Shoot } from '../model/shoot.js';
import type { Slider } from '../model/sliders.js';
import { KEY_STEP, onArrows, onDrag } from './gestures.js';
import { type Sheet, putAt } from './sheet.js';
import { type SliderControl, sliderControl } from './slider.js';

/** What is done with one stroke. */
export interface Painting {
  /** It gets the whole stroke so far. */
  readonly draw: (stroke: Stroke) => void;
  readonly end: (stroke: Stroke) => void;
  readonly cancel: () => void;
}

/** In radii. Closer points would add data and no shape. */
const LEAST_SPACING = 0.1;

export class Brush {
  readonly size: SliderControl;
  /** It fills the overlay, and takes the pointer. */
  readonly surface = element('div', { class: 'brush-surface' });
  readonly #ring: HTMLElement;
  readonly #shoot: Shoot;
  readonly #sheet: Sheet;
  readonly #begin: () => Painting;
  #place: [across: number, down: number] = [0.5, 0.5];
  #active: { painting: Painting; stroke: Stroke } | undefined;

  /** `helpId` names the text that tells how to use it. */
  constructor(shoot: Shoot, sheet: Sheet, sizes: Slider, helpId: string, begin: () => Painting) {
    this.#shoot = shoot;
    this.#sheet = sheet;
    this.#begin = begin;
    const attributes = { role: 'button', tabindex: '0', 'aria-label': 'Brush tip', 'aria-describedby': helpId };
    this.#ring = this.surface.appendChild(element('div', { class: 'brush-ring', ...attributes }));
    this.size = sliderControl(sizes, this.#showRing.bind(this));
    sheet.overlay.append(this.surface);
    this.#listenToPointer();
    this.#listenToKeys();
    shoot.watch(this.#showRing.bind(this));
  }

  get #radius(): number {
    const { width, height } = this.#shoot.current.photo;
    return Math.max((Math.max(width, height) * this.size.input.valueAsNumber) / 200, LEAST_RADIUS);
  }

  #showRing(): void {
    this.#ring.style.width = `${(200 * this.#radius) / this.#sheet.size.width}%`;
    this.#ring.setAttribute('aria-pressed', String(this.#active !== undefined));
    putAt(this.#ring, ...this.#place);
  }

  #placeOf({ clientX, clientY }: PointerEvent): [number, number] {
    const { left, top, width, height } = this.surface.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  #putDown(): void {
    this.#lift();
    const { x, y } = this.#sheet.pointAt(...this.#place);
    this.#active = { painting: this.#begin(), stroke: { radius: this.#radius, path: [x, y] } };
    this.#active.painting.draw(this.#active.stroke);
    this.#showRing();
  }

  #moveTo(across: number, down: number): void {
    this.#place = [across, down];
    this.#showRing();
    if (!this.#active) return;
    const { radius, path } = this.#active.stroke;
    const [x, y] = path.slice(-2);
    const point = this.#sheet.pointAt(across, down);
    if (distance({ x, y }, point) < LEAST_SPACING * radius) return;
    this.#active.stroke = { radius, path: [...path, point.x, point.y] };
    this.#active.painting.draw(this.#active.stroke);
  }

  #lift(how: 'end' | 'cancel' = 'end'): void {
    const active = this.#active;
    this.#active = undefined;
    active?.painting[how](active.stroke);
    this.#showRing();
  }

  #listenToPointer(): void {
    this.surface.addEventListener('pointermove', (event) => {
      if (!this.#active) this.#moveTo(...this.#placeOf(event));
    });
    onDrag(this.surface, this.surface, (event) => {
      event.preventDefault(); // Or the ring would lose the focus, and that lifts the brush.
      this.#ring.focus({ preventScroll: true });
      const [left, top] = (this.#place = this.#placeOf(event));
      this.#putDown();
      return {
        move: (across, down) => {
          this.#moveTo(left + across, top + down);
        },
        end: this.#lift.bind(this, 'end'),
        cancel: this.#lift.bind(this, 'cancel'),
      };
    });
  }

  #listenToKeys(): void {
    onArrows(this.#ring, (across, down) => {
      this.#moveTo(clamp(this.#place[0] + across * KEY_STEP, 0, 1), clamp(this.#place[1] + down * KEY_STEP, 0, 1));
    });
    this.#ring.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') this.#lift('cancel');
      if ((event.key !== ' ' && event.key !== 'Enter') || event.repeat) return;
      event.preventDefault();
      if (this.#active) this.#lift();
      else this.#putDown();
    });
    this.#ring.addEventListener('blur', this.#lift.bind(this, 'end'));
  }
}
