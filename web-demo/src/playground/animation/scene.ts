// The state of every grid at one step of a film.

import { type Film, type Grid, MARK_WORDS, Mark } from './marks.js';

export type Rectangle = readonly [left: number, top: number, right: number, bottom: number];

export class GridState {
  /** How many times each cell has been computed. */
  readonly counts: Uint32Array;
  /** For a cell whose value is in storage, 1 + the task that computed it, where 0 is no task. Otherwise 0. */
  readonly keepers: Uint32Array;
  /** The cells that the latest step touched. */
  readonly computedNow = new Set<number>();
  readonly loadedNow = new Set<number>();
  storage: Rectangle | undefined;
  computes = 0;
  loads = 0;

  constructor(readonly grid: Grid) {
    this.counts = new Uint32Array(grid.width * grid.height);
    this.keepers = new Uint32Array(this.counts.length);
  }

  keepOnly(box: Rectangle | undefined): void {
    const [left, top, right, bottom] = this.storage ?? [0, 0, -1, -1];
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const stays = box && x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3];
        if (!stays) this.keepers[y * this.grid.width + x] = 0;
      }
    }
    this.storage = box;
  }

  /** Takes in the cells of `box` that it lacks. */
  fill(box: Rectangle, keeper: number, isLatest: boolean): void {
    this.keepOnly(box);
    const [left, top, right, bottom] = box;
    for (let y = top; y <= bottom; y++) {
      for (let cell = y * this.grid.width + left; cell <= y * this.grid.width + right; cell++) {
        if (this.keepers[cell] > 0) continue;
        this.counts[cell]++;
        this.keepers[cell] = keeper;
        if (isLatest) this.computedNow.add(cell);
      }
    }
  }
}

export class Scene {
  states: GridState[] = [];
  step = 0;
  /** The numbers of the parallel tasks that have begun and not ended, outermost first. */
  tasks: number[] = [];
  #tasksBegun = 0;

  constructor(readonly film: Film) {
    this.#rewind();
  }

  get lastStep(): number {
    return this.film.stepEnds.length - 1;
  }

  seek(step: number): void {
    const target = Math.min(Math.max(step, 0), this.lastStep);
    if (target < this.step) this.#rewind();
    const { stepEnds } = this.film;
    for (; this.step < target; this.step++) {
      const isLatest = this.step === target - 1;
      if (isLatest) this.#forgetLatest();
      for (let mark = stepEnds[this.step]; mark < stepEnds[this.step + 1]; mark++) this.#apply(mark, isLatest);
    }
  }

  #rewind(): void {
    this.states = this.film.grids.map((grid) => new GridState(grid));
    this.step = this.#tasksBegun = 0;
    this.tasks = [];
  }

  #forgetLatest(): void {
    for (const { computedNow, loadedNow } of this.states) {
      computedNow.clear();
      loadedNow.clear();
    }
  }

  #apply(mark: number, isLatest: boolean): void {
    const [kind, grid, x, y, right, bottom] = this.film.marks.subarray(mark * MARK_WORDS, (mark + 1) * MARK_WORDS);
    if (kind === Mark.task) this.tasks.push(++this.#tasksBegun);
    if (kind === Mark.taskEnd) this.tasks.pop();
    if (grid < 0) return;
    const state = this.states[grid];
    const cell = y * state.grid.width + x;
    const keeper = 1 + (this.tasks.at(-1) ?? 0);
    if (kind === Mark.fill) state.fill([x, y, right, bottom], keeper, isLatest);
    if (kind === Mark.keep) state.keepOnly([x, y, right, bottom]);
    if (kind === Mark.discard) state.keepOnly(undefined);
    if (kind === Mark.load) {
      state.loads++;
      if (isLatest) state.loadedNow.add(cell);
    }
    if (kind === Mark.compute) {
      state.computes++;
      state.counts[cell]++;
      if (state.storage) state.keepers[cell] = keeper;
      if (isLatest) state.computedNow.add(cell);
    }
  }
}
