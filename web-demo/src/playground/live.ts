// Draws a video's frames with the last program that worked. Frames that come while one is being drawn are dropped,
// all but the newest.

import type { Engine } from './engine/engine.js';
import type { Job } from './engine/services.js';
import type { ResultPanel } from './panels/result.js';

export class LiveView {
  /** Without one, nothing is drawn. */
  job: Job | undefined;
  #task: AbortController | undefined;
  #hasNewFrame = false;

  constructor(
    readonly engine: Engine,
    readonly result: ResultPanel,
    readonly onFault: () => void,
  ) {}

  /** Gives up the frame in hand, which a slow program may take long over. */
  cancel(): void {
    this.#task?.abort();
    this.#task = undefined;
  }

  async draw(): Promise<void> {
    this.#hasNewFrame = true;
    if (this.#task) return;
    const { signal } = (this.#task = new AbortController());
    const { engine, result } = this;
    try {
      while (this.#hasNewFrame && this.job) {
        this.#hasNewFrame = false;
        result.showFrame(await engine.ask(signal, 'renderFrame', this.job, result.views.view, result.isComparing));
      }
      this.#task = undefined;
    } catch {
      if (signal.aborted) return;
      this.#task = this.job = undefined;
      this.onFault();
    }
  }
}
