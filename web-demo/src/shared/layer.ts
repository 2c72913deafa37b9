// A picture on the page. A large one lies on several canvases, since iOS has none over 4096 x 4096 pixels.

import { context2d, element } from './dom.js';

const MOST_CANVAS_PIXELS = 4096 * 4096;

const percent = (share: number): string => `${100 * share}%`;

export class Layer {
  /** It fills its parent, and the picture is fitted into it. */
  readonly element = element('div', { class: 'viewer-layer' });
  readonly #fitted = this.element.appendChild(element('div'));
  width = 0;
  height = 0;
  readonly #canvasClass: string;
  readonly #strips: HTMLCanvasElement[] = [];
  #colorSpace: PredefinedColorSpace = 'srgb';

  constructor(canvasClass: string) {
    this.#canvasClass = canvasClass;
    this.#stripAt(0);
  }

  draw(picture: ImageData): void {
    const { width, height } = picture;
    const { colorSpace = 'srgb' } = picture as Partial<ImageData>; // Firefox's has none.
    if (colorSpace !== this.#colorSpace) for (const strip of this.#strips.splice(0)) strip.remove();
    this.#colorSpace = colorSpace;
    const mostRows = Math.floor(MOST_CANVAS_PIXELS / width);
    let count = 0;
    // Strips share a row, or a hairline would show between them.
    for (let top = 0; top === 0 || top < height - 1; top += mostRows - 1) {
      const rows = Math.min(mostRows, height - top);
      const canvas = this.#stripAt(count++);
      if (canvas.width !== width || canvas.height !== rows) {
        canvas.height = 0; // The new width by the old height may be too large.
        canvas.width = width;
        canvas.height = rows;
      }
      Object.assign(canvas.style, { top: percent(top / height), height: percent(rows / height) });
      context2d(canvas, colorSpace).putImageData(picture, 0, -top);
    }
    for (const spare of this.#strips.splice(count)) spare.remove();
    this.width = width;
    this.height = height;
    this.element.style.setProperty('--aspect', String(width / height));
  }

  #stripAt(index: number): HTMLCanvasElement {
    return (this.#strips[index] ??= this.#fitted.appendChild(
      element('canvas', { class: this.#canvasClass, width: '0', height: '0' }),
    ));
  }
}
