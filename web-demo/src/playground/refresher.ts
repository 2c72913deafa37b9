// Brings the panels up to date with the work: the picture first, and then whatever else is on view.

import { byId } from '../shared/dom.js';
import type { TargetSwitch } from '../shared/target-switch.js';
import { Player } from './animation/player.js';
import { createListing } from './code/editor.js';
import type { Engine } from './engine/engine.js';
import type { Description, Job, Rendering } from './engine/services.js';
import type { Fault } from './engine/worker.js';
import type { CodePanel } from './panels/code.js';
import { type PinActions, showPins } from './panels/pins.js';
import type { ResultPanel } from './panels/result.js';
import type { Sliders } from './panels/sliders.js';
import { showStages } from './panels/stages.js';
import type { Work } from './work.js';

export interface Panels {
  readonly code: CodePanel;
  readonly result: ResultPanel;
  readonly sliders: Sliders;
  readonly pinActions: PinActions;
}

/** Quicker work is over before anyone could stop it. */
const SHOW_STOP_AFTER_MS = 300;
/** Slow measurements wait for a pause, or they would hold up the next picture during a drag. */
const SETTLE_MS = 150;

export class Refresher {
  /** The id of the panel on view. */
  tab = 'animation-panel';
  readonly #player = new Player();
  readonly #showLoops = createListing(byId('loops-panel', HTMLElement), 'Loop nest');
  readonly #showWasm = createListing(byId('wasm-panel', HTMLElement), 'WebAssembly');
  readonly #status = byId('status', HTMLElement);
  readonly #stop = byId('stop', HTMLButtonElement);
  #task = new AbortController();
  #isDrawing = false;
  /** Work that waits for the picture in hand. */
  #waiting: Work | undefined;
  /** What the animation shows, so that a change of tab does not restart it. */
  #filmed = '';

  constructor(
    readonly engine: Engine,
    readonly targets: TargetSwitch,
    readonly panels: Panels,
  ) {
    this.#stop.addEventListener('click', () => {
      this.cancel();
      this.#setStatus('stopped', 'Stopped');
    });
  }

  cancel(): void {
    this.#task.abort();
    this.#isDrawing = false;
    this.#waiting = undefined;
    this.#setStatus('busy', '');
  }

  /** Runs `action` in place of whatever is running. What it throws is shown as the program's error. */
  async run(label: string, action: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.cancel();
    this.#task = new AbortController();
    const { signal } = this.#task;
    const timer = setTimeout(() => {
      if (signal.aborted) return;
      this.#status.textContent = label;
      this.#stop.hidden = false;
    }, SHOW_STOP_AFTER_MS);
    try {
      await action(signal);
      if (!signal.aborted) this.#setStatus('ready', '');
    } catch (error) {
      if (signal.aborted) return;
      this.panels.code.report('error', [error as Fault]);
      this.#setStatus('failed', 'Last good picture');
    } finally {
      clearTimeout(timer);
    }
  }

  refresh(work: Work): void {
    const job = { ...work, target: this.targets.target };
    void this.run('Working…', async (signal) => {
      try {
        await this.#fillPanels(job, signal);
      } catch (error) {
        // Falling back starts another refresh.
        if (signal.aborted || job.target === 'wasm' || !this.targets.fallBack(error as Fault)) throw error;
      }
    });
  }

  /** For a drag. A picture that is nearly made is shown, not thrown away, so the drag is never starved. */
  refreshSoon(work: Work): void {
    if (this.#isDrawing && this.#stop.hidden) this.#waiting = work;
    else this.refresh(work);
  }

  #setStatus(state: 'busy' | 'ready' | 'failed' | 'stopped', text: string): void {
    this.#status.dataset.state = state;
    this.#status.textContent = text;
    this.#stop.hidden = true;
  }

  async #fillPanels(job: Job, signal: AbortSignal): Promise<void> {
    const { inputs, pixels } = await this.#draw(job, signal);
    await this.panels.result.showInput(inputs, () => this.engine.ask(signal, 'firstInput', job));
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    const description = await this.engine.ask(signal, 'describe', job);
    this.panels.code.stages = description.stages;
    this.panels.result.offerStages(description.stages);
    this.panels.result.showSpeed(await this.engine.ask(signal, 'time', job), pixels);
    if (this.tab === 'compare-panel') {
      showPins(job.pins, this.panels.pinActions, await this.engine.ask(signal, 'compare', job, job.pins));
    } else if (job.target === 'webgpu') {
      this.#fillGpuTabs(description);
    } else {
      await this.#fillTab(job, description, signal);
    }
  }

  async #draw(work: Job, signal: AbortSignal): Promise<Rendering> {
    const { code, result, sliders } = this.panels;
    this.#isDrawing = true;
    try {
      const rendering = await this.engine.ask(signal, 'render', work, result.stage);
      result.show(rendering);
      sliders.show(rendering.params, work.params);
      code.report('warning', rendering.warnings);
      return rendering;
    } finally {
      if (!signal.aborted) this.#isDrawing = false;
      if (!signal.aborted && this.#waiting) this.refresh(this.#waiting);
    }
  }

  #fillGpuTabs({ loops, stages, wgsl = '' }: Description): void {
    this.#showLoops(loops.trimEnd(), 'Dispatches');
    this.#showWasm(wgsl, 'WGSL');
    this.#player.showInstead('The animation plays a trace of the loops on the CPU. Choose CPU to see it.');
    showStages(stages);
    byId('stages-note', HTMLElement).textContent = 'The counts come from a trace, which only the CPU can make.';
    this.#filmed = '';
  }

  async #fillTab(work: Work, { schedule, loops, stages }: Description, signal: AbortSignal): Promise<void> {
    const { engine, tab } = this;
    if (tab === 'loops-panel') {
      this.#showLoops(`${loops.trimEnd()}\n\n// The schedule in force\n${schedule}`);
    } else if (tab === 'wasm-panel') {
      this.#showWasm(';; Disassembling…');
      this.#showWasm(await engine.ask(signal, 'wasmText', work));
    } else {
      await this.#film(work, stages, signal);
    }
  }

  async #film(work: Work, stages: Description['stages'], signal: AbortSignal): Promise<void> {
    const [width, height] = byId('trace-size', HTMLSelectElement).value.split('x').map(Number);
    const subject = JSON.stringify([work.source, work.schedule, work.params, width, height]);
    if (subject === this.#filmed) return;
    const note = byId('stages-note', HTMLElement);
    try {
      const recording = await this.engine.ask(signal, 'record', work, width, height);
      this.#player.load(recording.film);
      showStages(recording.stages);
      note.textContent = `Counted in a trace of the compiled code, on an image of ${width} × ${height}.`;
    } catch (error) {
      signal.throwIfAborted();
      const reason = `This program cannot be traced at ${width} × ${height}: ${(error as Fault).message}`;
      this.#player.showInstead(reason);
      showStages(stages);
      note.textContent = reason;
    }
    this.#filmed = subject;
  }
}
