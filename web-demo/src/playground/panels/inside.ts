// The tabs that look inside the pipeline. Only the one on view is filled.

import { byId } from '../../shared/dom.js';
import { reasonFor } from '../../shared/failure.js';
import { setUpTabs } from '../../shared/tabs.js';
import { Player } from '../animation/player.js';
import { createListing } from '../code/editor.js';
import type { Engine } from '../engine/engine.js';
import type { Description, Job, Recording, Size } from '../engine/services.js';
import type { PinsPanel } from './pins.js';
import { showPlan } from './plan.js';
import { showStages } from './stages.js';

const NO_POINTS = 'This program touches too many points to show each one, so each step fills a piece of storage.';

function sizeOf(text: string): Size {
  const [width, height] = text.split('x').map(Number);
  return [width, height];
}

function remarkOn({ film, size }: Recording, wanted: Size): string {
  if (film.grids.length === 0) return 'The stages of this program are too large to draw.';
  if (!film.hasPoints) return NO_POINTS;
  if (size.join() === wanted.join()) return '';
  return `At ${wanted.join(' × ')} there are too many points to show, so this is ${size.join(' × ')}.`;
}

export class InsidePanel {
  readonly #player = new Player();
  readonly #showLoops = createListing(byId('loops-panel', HTMLElement), 'Loop nest');
  readonly #showWasm = createListing(byId('wasm-panel', HTMLElement), 'WebAssembly');
  readonly #traceSize = byId('trace-size', HTMLSelectElement);
  /** The id of the panel on view. */
  #tab = 'animation-panel';
  /** What the animation shows, so that a change of tab does not restart it. */
  #filmed = '';

  constructor(
    readonly engine: Engine,
    readonly pins: PinsPanel,
    onLook: () => void,
  ) {
    // On a phone, only the smallest grids fit side by side.
    if (matchMedia('(max-width: 600px)').matches) this.#traceSize.selectedIndex = 0;
    this.#traceSize.addEventListener('change', onLook);
    setUpTabs(byId('tabs', HTMLElement), (panel) => {
      this.#tab = panel;
      onLook();
    });
  }

  /** Where a loop stops, and what is gathered, depend on the pixels. */
  forgetPhoto(): void {
    this.#filmed = '';
    this.pins.forgetTimes();
  }

  async fill(job: Job, description: Description, signal: AbortSignal): Promise<void> {
    const { engine } = this;
    const { schedule, loops, stages } = description;
    if (this.#tab === 'compare-panel') {
      this.pins.showTimes(await engine.ask(signal, 'compare', job, job.pins));
    } else if (job.target === 'webgpu') {
      this.#fillForGpu(description);
    } else if (this.#tab === 'plan-panel') {
      const isAutomatic = description.reasons.length > 0;
      const automatic = isAutomatic ? description : await engine.ask(signal, 'describe', { ...job, schedule: 'auto' });
      showPlan(description, automatic);
    } else if (this.#tab === 'loops-panel') {
      this.#showLoops(`${loops.trimEnd()}\n\n// The schedule in force\n${schedule}`);
    } else if (this.#tab === 'wasm-panel') {
      this.#showWasm(';; Disassembling…');
      this.#showWasm(await engine.ask(signal, 'wasmText', job));
    } else {
      await this.#film(job, stages, signal);
    }
  }

  #fillForGpu(description: Description): void {
    const { loops, stages, wgsl = '' } = description;
    this.#showLoops(loops.trimEnd(), 'Dispatches');
    this.#showWasm(wgsl, 'WGSL');
    this.#player.showInstead('The animation plays a trace of the loops on the CPU. Choose CPU to see it.');
    showStages(stages, 'The counts come from a trace, which only the CPU can make.');
    showPlan(description);
    this.#filmed = '';
  }

  async #film(job: Job, stages: Description['stages'], signal: AbortSignal): Promise<void> {
    const options = [...this.#traceSize.options].slice(0, this.#traceSize.selectedIndex + 1).reverse();
    const sizes = options.map(({ value }) => sizeOf(value));
    const subject = JSON.stringify([job.source, job.schedule, job.params, sizes]);
    if (subject === this.#filmed) return;
    try {
      const recording = await this.engine.ask(signal, 'record', job, sizes);
      this.#player.load(recording.film, remarkOn(recording, sizes[0]));
      const origin = `Counted in a trace of the compiled code, on an image of ${recording.size.join(' × ')}.`;
      if (recording.film.hasPoints) showStages(recording.stages, origin);
      else showStages(stages, 'This program touches too many points to count.');
    } catch (error) {
      signal.throwIfAborted();
      const reason = `This program cannot be traced at ${sizes[0].join(' × ')}: ${reasonFor(error)}`;
      this.#player.showInstead(reason);
      showStages(stages, reason);
    }
    this.#filmed = subject;
  }
}
