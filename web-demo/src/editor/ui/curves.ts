// The curves panel: a graph whose points move by pointer or keyboard.

import type { Curve } from 'ambrotype/image';
import { byId, element } from '../../shared/dom.js';
import { WHITE, levelAt, middleOfWidestGap, withPointAdded, withPointMoved, withoutPoint } from '../model/curve.js';
import { type Channel, STRAIGHT } from '../model/edit.js';
import type { Shoot } from '../model/shoot.js';
import { type Move, onArrows, onDrag } from './gestures.js';

function pathOf(curve: Curve): string {
  const points = Array.from({ length: WHITE + 1 }, (_, input) => `${input} ${WHITE - levelAt(curve, input)}`);
  return `M${points.join('L')}`;
}

export class CurvesPanel {
  readonly #shoot: Shoot;
  readonly #graph = byId('curve-graph', HTMLDivElement);
  readonly #choices = [...document.querySelectorAll<HTMLElement>('button[data-channel]')];
  readonly #handles: HTMLElement[] = [];
  #channel: Channel = 'rgb';
  #selected = 0;

  constructor(shoot: Shoot) {
    this.#shoot = shoot;
    for (const choice of this.#choices) {
      choice.addEventListener('click', () => {
        this.#channel = choice.dataset.channel as Channel;
        this.#draw();
      });
    }
    this.#listenToPointer();
    byId('add-point', HTMLButtonElement).addEventListener('click', () => {
      const input = middleOfWidestGap(this.#curve);
      this.#add(input, levelAt(this.#curve, input));
    });
    byId('remove-point', HTMLButtonElement).addEventListener('click', () => {
      this.#remove(this.#selected);
    });
    byId('reset-curve', HTMLButtonElement).addEventListener('click', () => {
      this.#set(STRAIGHT);
    });
    shoot.watch(() => {
      this.#draw();
    });
  }

  get #curve(): Curve {
    return this.#shoot.current.curves[this.#channel];
  }

  /** A finger that comes down beside the points may be about to scroll, so it adds one only when it lifts. */
  #listenToPointer(): void {
    onDrag(this.#graph, this.#graph, (event) => {
      event.preventDefault(); // Or the click would take the focus from the point.
      if (event.pointerType === 'touch' && !this.#handles.includes(event.target as HTMLElement)) {
        return { end: () => this.#pointFor(event) };
      }
      const cancel = this.#shoot.checkpoint();
      const index = this.#pointFor(event);
      const [input, output] = this.#curve[index];
      const move: Move = (across, down) => {
        this.#move(index, input + WHITE * across, output - WHITE * down);
      };
      return { move, cancel };
    });
  }

  #set(curve: Curve, gesture?: string): void {
    this.#shoot.change({ curves: { ...this.#shoot.current.curves, [this.#channel]: curve } }, gesture);
  }

  #move(index: number, input: number, output: number): void {
    // An undo in the middle of a drag may have taken the point away.
    if (index < this.#curve.length) this.#set(withPointMoved(this.#curve, index, input, output), 'curve');
  }

  #add(input: number, output: number): number {
    const { curve, index } = withPointAdded(this.#curve, input, output);
    this.#set(curve, 'curve');
    this.#handles[index].focus();
    return index;
  }

  #remove(index: number): void {
    this.#set(withoutPoint(this.#curve, index));
    this.#handles[this.#selected].focus();
  }

  /** The point under the pointer, which is a new one if there was none. */
  #pointFor({ target, clientX, clientY }: PointerEvent): number {
    const index = this.#handles.indexOf(target as HTMLElement);
    if (index >= 0) {
      this.#handles[index].focus();
      return index;
    }
    const { left, bottom, width, height } = this.#graph.getBoundingClientRect();
    return this.#add((WHITE * (clientX - left)) / width, (WHITE * (bottom - clientY)) / height);
  }

  #newHandle(index: number): HTMLElement {
    const handle = element('div', {
      class: 'curve-point',
      role: 'slider',
      tabindex: '0',
      'aria-label': `Point ${index + 1}`,
      'aria-valuemin': '0',
      'aria-valuemax': `${WHITE}`,
      'aria-describedby': 'curve-help',
    });
    onArrows(handle, (across, down) => {
      const [input, output] = this.#curve[index];
      this.#move(index, input + across, output - down);
    });
    handle.addEventListener('keydown', ({ key }) => {
      if (key === 'Delete' || key === 'Backspace') this.#remove(index);
    });
    handle.addEventListener('focus', () => {
      this.#select(index);
    });
    return this.#graph.appendChild(handle);
  }

  #select(index: number): void {
    this.#selected = Math.min(index, this.#handles.length - 1);
    for (const [place, handle] of this.#handles.entries())
      handle.classList.toggle('selected', place === this.#selected);
    const selected = this.#handles[this.#selected];
    byId('curve-readout', HTMLSpanElement).textContent = selected.getAttribute('aria-valuetext');
  }

  #draw(): void {
    const curve = this.#curve;
    while (this.#handles.length < curve.length) this.#handles.push(this.#newHandle(this.#handles.length));
    for (const spare of this.#handles.splice(curve.length)) spare.remove();
    for (const [index, [input, output]] of curve.entries()) {
      const handle = this.#handles[index];
      Object.assign(handle.style, { left: `${(100 * input) / WHITE}%`, top: `${100 - (100 * output) / WHITE}%` });
      handle.setAttribute('aria-valuenow', `${output}`);
      handle.setAttribute('aria-valuetext', `${input} → ${output}`);
    }
    this.#select(this.#selected);
    this.#graph.dataset.channel = this.#channel;
    this.#graph.querySelector('.curve-line')?.setAttribute('d', pathOf(curve));
    byId('remove-point', HTMLButtonElement).disabled = curve.length === STRAIGHT.length;
    for (const choice of this.#choices) {
      choice.setAttribute('aria-pressed', String(choice.dataset.channel === this.#channel));
    }
  }
}
