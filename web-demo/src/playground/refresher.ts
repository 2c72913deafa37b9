// Brings the panels up to date with the work: the picture first, and then whatever else is on view.

import { failureOf } from '../shared/failure.js';
import { showNotice } from '../shared/messages.js';
import type { TargetSwitch } from '../shared/target-switch.js';
import { Activity } from './activity.js';
import type { Engine } from './engine/engine.js';
import type { Job, Rendering } from './engine/services.js';
import { LiveView } from './live.js';
import type { CodePanel } from './panels/code.js';
import type { InsidePanel } from './panels/inside.js';
import type { ResultPanel } from './panels/result.js';
import type { Sliders } from './panels/sliders.js';
import type { Work } from './work.js';

export interface Panels {
  readonly code: CodePanel;
  readonly result: ResultPanel;
  readonly sliders: Sliders;
  readonly inside: InsidePanel;
}

export interface Search {
  /** Such as "Tuning". */
  readonly name: string;
  readonly find: (signal: AbortSignal) => Promise<string>;
  readonly use: (schedule: string) => void;
}

/** Slow measurements wait for a pause, or they would hold up the next picture during a drag. */
const SETTLE_MS = 150;

export class Refresher {
  readonly #activity = new Activity({
    onFault: (error) => {
      this.panels.code.report('error', [failureOf(error)]);
    },
    onStop: () => {
      this.#search = this.#live.job = undefined;
      this.cancel();
      this.panels.result.frameRate.restart();
    },
  });
  readonly #live: LiveView;
  #isDrawing = false;
  /** Work that waits for the picture in hand. */
  #waiting: Work | undefined;
  /** The search for a schedule that is going on. */
  #search: Search | undefined;

  constructor(
    readonly engine: Engine,
    readonly targets: TargetSwitch,
    readonly panels: Panels,
    refresh: () => void,
  ) {
    // A refresh meets the same fault, and knows what to do with it.
    this.#live = new LiveView(engine, panels.result, refresh);
  }

  /** For when the program or what it is given has changed. */
  cancel(): void {
    if (this.#search) showNotice(`${this.#search.name} was stopped by that change.`);
    this.#activity.cancel();
    this.#live.cancel();
    this.#isDrawing = false;
    this.#waiting = this.#search = undefined;
  }

  refresh(work: Work): void {
    const job = { ...work, target: this.targets.target };
    this.cancel();
    void this.#activity.run('Working…', async (signal) => {
      try {
        await this.#fillPanels(job, signal);
      } catch (error) {
        // Falling back starts another refresh.
        if (signal.aborted || job.target === 'wasm' || !this.targets.fallBack(failureOf(error))) throw error;
      }
    });
  }

  /** For a drag. A picture that is nearly made is shown, not thrown away, so the drag is never starved. */
  refreshSoon(work: Work): void {
    if (this.#isDrawing && !this.#activity.isSlow) this.#waiting = work;
    else this.refresh(work);
  }

  /** For another view of the same work. A search goes on, and its end brings the refresh. */
  look(work: Work): void {
    if (!this.#search) this.refresh(work);
  }

  /** For a video's next frame. It waits for no measurement, but would spoil a search's. */
  drawFrame(): void {
    if (!this.#isDrawing && !this.#search) void this.#live.draw();
  }

  findSchedule(search: Search): Promise<void> {
    this.#search = undefined;
    this.cancel();
    this.#search = search;
    return this.#activity.run(`${search.name}…`, async (signal) => {
      const schedule = await search.find(signal).finally(() => {
        if (!signal.aborted) this.#search = undefined;
      });
      search.use(schedule);
    });
  }

  async #fillPanels(job: Job, signal: AbortSignal): Promise<void> {
    const { code, result, inside } = this.panels;
    const { inputs, pixels } = await this.#draw(job, signal);
    await result.showInput(inputs, () => this.engine.ask(signal, 'firstInput', job));
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    const description = await this.engine.ask(signal, 'describe', job);
    code.stages = description.stages;
    result.views.offerStages(description.stages);
    result.showSpeed(await this.engine.ask(signal, 'time', job), pixels);
    await inside.fill(job, description, signal);
  }

  async #draw(job: Job, signal: AbortSignal): Promise<Rendering> {
    const { code, result, sliders } = this.panels;
    this.#isDrawing = true;
    try {
      const rendering = await this.engine.ask(signal, 'render', job, result.views.view);
      this.#live.job = job;
      result.show(rendering);
      code.report('warning', rendering.warnings);
      sliders.show(rendering.params, job.params);
      return rendering;
    } finally {
      if (!signal.aborted) this.#isDrawing = false;
      if (!signal.aborted && this.#waiting) this.refresh(this.#waiting);
    }
  }
}
