// Shows a picture with zoom, pinching, panning and a before/after divider.

import { ARROWS } from './arrows.js';
import { clamp } from './clamp.js';
import { button, element } from './dom.js';
import { Layer } from './layer.js';

export interface ViewerOptions {
  /** Gives the readout for the pixel under the pointer. */
  readonly describePixel?: (x: number, y: number) => string;
}

const ZOOM_STEP = Math.SQRT2;
const MOST_SCALE = 64;
const KEY_PAN = 40;
const KEY_SPLIT = 0.05;

/** Calls `onMove` while the pointer that went down on `target` is held. */
function onDrag(target: HTMLElement, onMove: (event: PointerEvent, dx: number, dy: number) => void): void {
  let last: PointerEvent | undefined;
  target.addEventListener('pointerdown', (event) => {
    event.stopPropagation();
    if (!event.isPrimary) return;
    target.setPointerCapture(event.pointerId);
    last = event;
  });
  target.addEventListener('pointermove', (event) => {
    if (last?.pointerId !== event.pointerId || !target.hasPointerCapture(event.pointerId)) return;
    onMove(event, event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  });
}

/** Where two fingers are: their middle on the page, and how far apart. */
interface Pinch {
  readonly x: number;
  readonly y: number;
  readonly spread: number;
}

function pinchOf({ touches }: TouchEvent): Pinch | undefined {
  if (touches.length !== 2) return undefined;
  const [first, second] = touches;
  const spread = Math.max(Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY), 1);
  return { x: (first.clientX + second.clientX) / 2, y: (first.clientY + second.clientY) / 2, spread };
}

export class Viewer {
  /** It lies exactly over the picture. A tool here stops `pointerdown` from bubbling, or the picture pans. */
  readonly overlay = element('div');
  /** The area that the picture is fitted into. */
  readonly window = element('div', {
    class: 'viewer-window',
    tabindex: '0',
    role: 'group',
    'aria-label': 'Picture. Plus and minus zoom, 0 fits, and the arrow keys pan.',
  });
  readonly #after = new Layer('viewer-after');
  readonly #before = new Layer('viewer-before');
  readonly #picture = element(
    'div',
    { class: 'viewer-picture' },
    this.#after.element,
    this.#before.element,
    this.overlay,
  );
  readonly #divider = element('div', {
    class: 'viewer-divider',
    tabindex: '0',
    role: 'slider',
    'aria-label': 'Before/after divider',
  });
  readonly #readout = element('span', { class: 'viewer-readout' });
  readonly #percent = element('span', { class: 'muted' });
  readonly #compare = button('Before/after', () => (this.isComparing = !this.isComparing));
  /** Brings the readout up to date with a new picture. */
  #readAgain: (() => void) | undefined;
  #isComparing = false;
  #split = 0.5;
  /** 1 fits the window. */
  #zoom = 1;
  /** From the window's centre to the picture's, in CSS pixels. */
  #pan = { x: 0, y: 0 };
  #room = { width: 0, height: 0 };
  #pinch: Pinch | undefined;

  /** Fills `host`, which must be given a height. */
  constructor(host: HTMLElement, { describePixel }: ViewerOptions = {}) {
    const zoomButton = (label: string, name: string, factor: number): HTMLElement =>
      button(label, this.#zoomBy.bind(this, factor, 0, 0), { 'aria-label': name });
    const bar = element(
      'div',
      { class: 'viewer-bar row' },
      this.#compare,
      zoomButton('−', 'Zoom out', 1 / ZOOM_STEP),
      zoomButton('+', 'Zoom in', ZOOM_STEP),
      button('Fit', this.fit.bind(this)),
      this.#percent,
      this.#readout,
    );
    this.window.append(this.#picture, this.#divider);
    host.classList.add('viewer');
    host.append(this.window, bar);
    this.#listenForZoom();
    this.#listenForPinch();
    this.#listenForSplit();
    if (describePixel) this.#listenForPixels(describePixel);
    new ResizeObserver(([{ contentRect }]) => {
      this.#room = contentRect;
      this.#layOut();
    }).observe(this.window);
    this.#layOut();
  }

  get isComparing(): boolean {
    return this.#isComparing;
  }

  set isComparing(value: boolean) {
    this.#isComparing = value;
    this.#layOut();
  }

  /** The result. It sets the size of what is shown. */
  setAfter(picture: ImageData): void {
    this.#after.draw(picture);
    this.#layOut();
    this.#readAgain?.();
  }

  /** What lies left of the divider. It is fitted to the result. */
  setBefore(picture: ImageData): void {
    this.#before.draw(picture);
  }

  fit(): void {
    this.#zoom = 1;
    this.#layOut();
  }

  get #fittingScale(): number {
    const { width, height } = this.#after;
    return width * height === 0 ? 1 : Math.min(this.#room.width / width, this.#room.height / height);
  }

  /** The point (x, y) from the window's centre stays where it is. */
  #zoomBy(factor: number, x: number, y: number): void {
    const zoom = clamp(this.#zoom * factor, 1, Math.max(MOST_SCALE / this.#fittingScale, 1));
    const growth = zoom / this.#zoom;
    this.#zoom = zoom;
    this.#pan = { x: x + (this.#pan.x - x) * growth, y: y + (this.#pan.y - y) * growth };
    this.#layOut();
  }

  /** The same, for a point on the page. */
  #zoomAt(factor: number, clientX: number, clientY: number): void {
    const { left, top, width, height } = this.window.getBoundingClientRect();
    this.#zoomBy(factor, clientX - left - width / 2, clientY - top - height / 2);
  }

  #panBy(dx: number, dy: number): void {
    this.#pan = { x: this.#pan.x + dx, y: this.#pan.y + dy };
    this.#layOut();
  }

  #layOut(): void {
    const scale = this.#fittingScale * this.#zoom;
    const width = this.#after.width * scale;
    const height = this.#after.height * scale;
    const slackX = Math.max(width - this.#room.width, 0) / 2;
    const slackY = Math.max(height - this.#room.height, 0) / 2;
    this.#pan = { x: clamp(this.#pan.x, -slackX, slackX), y: clamp(this.#pan.y, -slackY, slackY) };
    const left = (this.#room.width - width) / 2 + this.#pan.x;
    const top = (this.#room.height - height) / 2 + this.#pan.y;
    const box = { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` };
    Object.assign(this.#picture.style, box);
    this.#picture.classList.toggle('magnified', scale >= 2);
    this.window.classList.toggle('zoomed', this.#zoom > 1);
    this.#percent.textContent = width > 0 ? `${Math.round(scale * 100)}%` : '';

    const dividerX = this.#split * this.#room.width;
    this.#before.element.hidden = this.#divider.hidden = !this.#isComparing;
    this.#before.element.style.clipPath = `inset(0 ${clamp(left + width - dividerX, 0, width)}px 0 0)`;
    this.#divider.style.left = `${dividerX}px`;
    this.#divider.setAttribute('aria-valuenow', String(Math.round(this.#split * 100)));
    this.#compare.setAttribute('aria-pressed', String(this.#isComparing));
  }

  #listenForZoom(): void {
    onDrag(this.window, (_, dx, dy) => {
      if (!this.#pinch) this.#panBy(dx, dy);
    });
    const onWheel = (event: WheelEvent): void => {
      // A plain wheel is left to scroll the page. A pinch on a touchpad comes with the control key.
      if (!event.ctrlKey && !event.metaKey && this.#zoom === 1) return;
      event.preventDefault();
      this.#zoomAt(2 ** (-event.deltaY / 250), event.clientX, event.clientY);
    };
    this.window.addEventListener('wheel', onWheel, { passive: false });
    this.window.addEventListener('keydown', (event) => {
      if (event.target !== this.window || event.ctrlKey || event.metaKey) return;
      const arrow = ARROWS[event.key];
      const factor = { '+': ZOOM_STEP, '=': ZOOM_STEP, '-': 1 / ZOOM_STEP, '0': 0 }[event.key];
      if (arrow) this.#panBy(-arrow[0] * KEY_PAN, -arrow[1] * KEY_PAN);
      else if (factor !== undefined) this.#zoomBy(factor, 0, 0);
      else return;
      event.preventDefault();
    });
  }

  /** Touch events, unlike pointer events, can keep the page from scrolling under two fingers and leave it to one. */
  #listenForPinch(): void {
    const follow = (event: TouchEvent): void => {
      const [last, pinch] = [this.#pinch, pinchOf(event)];
      this.#pinch = pinch;
      if (pinch && event.cancelable) event.preventDefault();
      if (!pinch || !last) return;
      this.#zoomAt(pinch.spread / last.spread, last.x, last.y);
      this.#panBy(pinch.x - last.x, pinch.y - last.y);
    };
    for (const name of ['touchstart', 'touchmove', 'touchend', 'touchcancel'] as const) {
      this.window.addEventListener(name, follow, { passive: false });
    }
  }

  #listenForSplit(): void {
    const splitAt = (fraction: number): void => {
      this.#split = clamp(fraction, 0, 1);
      this.#layOut();
    };
    onDrag(this.#divider, (event) => {
      const { left, width } = this.window.getBoundingClientRect();
      splitAt((event.clientX - left) / width);
    });
    this.#divider.addEventListener('keydown', (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      splitAt(this.#split + (arrow[0] - arrow[1]) * KEY_SPLIT);
    });
  }

  /** The keyboard reads the pixel at the window's centre. */
  #listenForPixels(describePixel: (x: number, y: number) => string): void {
    const readAt = ({ clientX, clientY }: { clientX: number; clientY: number }): void => {
      const { left, top, width, height } = this.#picture.getBoundingClientRect();
      const x = Math.floor(((clientX - left) / width) * this.#after.width);
      const y = Math.floor(((clientY - top) / height) * this.#after.height);
      this.#readAgain = () => {
        const isInside = x >= 0 && y >= 0 && x < this.#after.width && y < this.#after.height;
        this.#readout.textContent = isInside ? describePixel(x, y) : '';
      };
      this.#readAgain();
    };
    this.window.addEventListener('pointermove', readAt);
    this.window.addEventListener('pointerdown', readAt);
    this.window.addEventListener('keyup', () => {
      const { left, top, width, height } = this.window.getBoundingClientRect();
      readAt({ clientX: left + width / 2, clientY: top + height / 2 });
    });
  }
}
