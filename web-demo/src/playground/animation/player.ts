// Plays a film: the controls, the clock and the commentary.

import { byId } from '../../shared/dom.js';
import { GridView, LEAST_CELL_FOR_DIGITS, readPalette } from './grid-view.js';
import type { Film } from './marks.js';
import { Scene } from './scene.js';

/** In CSS pixels. Cells are smaller where there are many stages, or a stage is large. */
const CELL_SIZE = 14;
const CROWDED_CELL_SIZE = 7;
const MOST_GRID_SIZE = 290;
const MOST_GRID_SIZE_WITHOUT_POINTS = 84;
const GRID_MARGIN = 24;
const MOST_UNCROWDED_GRIDS = 3;
/** The gap after a hidden tab must not count as playing time. */
const LONGEST_FRAME_MS = 100;

/** A few grids shrink to share one row, if their digits stay legible. */
function cellSizeFor({ grids }: Film, room: number): number {
  if (grids.length > MOST_UNCROWDED_GRIDS) return CROWDED_CELL_SIZE;
  const columns = grids.reduce((sum, { width }) => sum + width, 0);
  const fitting = Math.floor((room - GRID_MARGIN * grids.length) / columns);
  return fitting >= LEAST_CELL_FOR_DIGITS ? Math.min(fitting, CELL_SIZE) : CELL_SIZE;
}

function narrate(scene: Scene): string {
  if (scene.step === 0) return 'Nothing is computed yet.';
  if (scene.step === scene.lastStep) return 'Finished.';
  const busy = scene.states.findLast(({ grid, computedNow }) => grid.computed !== 'inline' && computedNow.size > 0);
  if (!busy) return '';
  const { grid, computedNow } = busy;
  if (!scene.film.hasPoints) return `Making room for ${computedNow.size} points of ${grid.name}.`;
  const [cell] = computedNow;
  const point = `${grid.name}(${(cell % grid.width) + grid.left}, ${Math.floor(cell / grid.width) + grid.top})`;
  const what = computedNow.size > 1 ? `a vector of ${computedNow.size} points from ${point}` : point;
  const task = scene.tasks.at(-1);
  return `${task === undefined ? 'Computing' : `Parallel task ${task} computes`} ${what}.`;
}

export class Player {
  readonly #grids = byId('grids', HTMLElement);
  readonly #commentary = byId('commentary', HTMLElement);
  readonly #remark = byId('film-remark', HTMLElement);
  readonly #play = byId('play', HTMLButtonElement);
  readonly #position = byId('position', HTMLInputElement);
  readonly #speed = byId('speed', HTMLSelectElement);
  #scene: Scene | undefined;
  #views: GridView[] = [];
  #frame: number | undefined;
  /** Whether a new film starts by itself. Any use of the controls settles it. */
  #isWanted = !matchMedia('(prefers-reduced-motion: reduce)').matches;

  constructor() {
    const goTo = (step: number): void => {
      this.#isWanted = false;
      this.#pause();
      this.#show(step);
    };
    this.#play.addEventListener('click', () => {
      this.#isWanted = this.#frame === undefined;
      if (this.#isWanted) this.#start();
      else this.#pause();
    });
    byId('step-back', HTMLButtonElement).addEventListener('click', () => {
      goTo((this.#scene?.step ?? 0) - 1);
    });
    byId('step', HTMLButtonElement).addEventListener('click', () => {
      goTo((this.#scene?.step ?? 0) + 1);
    });
    this.#position.addEventListener('input', () => {
      goTo(this.#position.valueAsNumber);
    });
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
      this.#show(this.#scene?.step ?? 0);
    });
  }

  /** `remark` says how it differs from what was asked for. */
  load(film: Film, remark: string): void {
    this.#pause();
    this.#remark.textContent = remark;
    this.#scene = new Scene(film);
    const cellSize = cellSizeFor(film, byId('inside-card', HTMLElement).clientWidth);
    const mostSize = film.hasPoints ? MOST_GRID_SIZE : MOST_GRID_SIZE_WITHOUT_POINTS;
    this.#views = film.grids.map((grid) => {
      const fitting = mostSize / Math.max(grid.width, grid.height);
      return new GridView(grid, Math.min(cellSize, fitting), film.hasPoints);
    });
    this.#grids.replaceChildren(...this.#views.map(({ figure }) => figure));
    this.#position.max = String(this.#scene.lastStep);
    this.#show(0);
    if (this.#isWanted) this.#start();
  }

  showInstead(reason: string): void {
    this.#pause();
    this.#scene = undefined;
    this.#remark.textContent = '';
    this.#grids.replaceChildren();
    this.#commentary.textContent = reason;
  }

  #show(step: number): void {
    const scene = this.#scene;
    if (!scene) return;
    scene.seek(step);
    const palette = readPalette();
    this.#views.forEach((view, index) => {
      view.draw(scene.states[index], palette);
    });
    this.#position.value = String(scene.step);
    this.#commentary.textContent = `Step ${scene.step} of ${scene.lastStep}. ${narrate(scene)}`;
  }

  #start(): void {
    const scene = this.#scene;
    if (!scene) return;
    if (scene.step === scene.lastStep) this.#show(0);
    let position = scene.step;
    let before: number | undefined;
    const tick = (now: number): void => {
      const seconds = Math.min(now - (before ?? now), LONGEST_FRAME_MS) / 1000;
      before = now;
      // A film of few steps, such as one of vectors, would be over before it was seen.
      position += seconds * Number(this.#speed.value) * Math.min(Math.max(scene.lastStep / 16, 5), 30);
      if (Math.floor(position) > scene.step) this.#show(Math.floor(position));
      if (scene.step === scene.lastStep) this.#pause();
      else this.#frame = requestAnimationFrame(tick);
    };
    this.#frame = requestAnimationFrame(tick);
    this.#play.textContent = 'Pause';
  }

  #pause(): void {
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    this.#play.textContent = 'Play';
  }
}
