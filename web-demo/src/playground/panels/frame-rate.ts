import { byId } from '../../shared/dom.js';
import { figure } from './figures.js';

const SPAN_MS = 1000;

/** Counts the frames of a video that reach the picture. */
export class FrameRate {
  readonly #figure = byId('frame-rate', HTMLElement);
  #since: number | undefined;
  #frames = 0;

  restart(): void {
    this.#since = undefined;
    this.#figure.textContent = '–';
  }

  count(): void {
    const now = performance.now();
    if (this.#since !== undefined) {
      this.#frames++;
      if (now - this.#since < SPAN_MS) return;
      this.#figure.textContent = `${figure((1000 * this.#frames) / (now - this.#since))} frames/s`;
    }
    [this.#since, this.#frames] = [now, 0];
  }
}
