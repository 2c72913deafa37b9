// Draws one stage's grid.

import { context2d, element } from '../../shared/dom.js';
import type { Grid } from './marks.js';
import type { GridState } from './scene.js';

const TASK_COLOURS = 5;
export const LEAST_CELL_FOR_DIGITS = 11;

export type Palette = (name: string) => string;

/** The colours are those of the style sheet at this moment, so they follow light and dark. */
export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const colours = new Map<string, string>();
  return (name) => {
    const colour = colours.get(name) ?? style.getPropertyValue(`--${name}`);
    colours.set(name, colour);
    return colour;
  };
}

function colourOf({ grid, counts, keepers, computedNow, loadedNow }: GridState, cell: number): string {
  if (computedNow.has(cell)) return 'cell-computing';
  if (loadedNow.has(cell)) return 'cell-loading';
  if (keepers[cell] > 1) return `cell-task-${keepers[cell] % TASK_COLOURS}`;
  if (keepers[cell] === 1 || grid.computed === 'input') return 'cell-kept';
  return counts[cell] > 0 ? 'cell-gone' : 'cell-empty';
}

export function describePlace(computed: string): string {
  return computed === 'input' || computed === 'inline' ? computed : `at ${computed}`;
}

export class GridView {
  readonly figure: HTMLElement;
  readonly #canvas = element('canvas', { role: 'img' });
  readonly #tally = element('div', { class: 'tally muted' });
  /** A cell's side, in the canvas's pixels. */
  readonly #side: number;
  readonly #showsDigits: boolean;
  /** The tally while nothing is counted. */
  readonly #blank: string;

  /** `cellSize` is in CSS pixels. */
  constructor({ name, computed, width, height }: Grid, cellSize: number, hasPoints: boolean) {
    this.#blank = hasPoints ? 'untouched' : `${width} × ${height}`;
    this.#side = Math.max(Math.round(cellSize * devicePixelRatio), 1);
    this.#showsDigits = cellSize >= LEAST_CELL_FOR_DIGITS;
    this.#canvas.width = width * this.#side;
    this.#canvas.height = height * this.#side;
    const shownSide = cellSize < 1 ? cellSize : this.#side / devicePixelRatio;
    this.#canvas.style.width = `${width * shownSide}px`;
    this.#canvas.setAttribute('aria-label', `The points of ${name}`);
    const place = element('span', { class: 'muted' }, describePlace(computed));
    const caption = element('figcaption', {}, element('code', {}, name), ' ', place);
    this.figure = element('figure', { 'data-stage': name }, caption, this.#canvas, this.#tally);
  }

  draw(state: GridState, palette: Palette): void {
    const { grid, counts, computedNow, loadedNow, storage } = state;
    const side = this.#side;
    const gap = side > 4 ? Math.round(devicePixelRatio) : 0;
    const context = context2d(this.#canvas);
    context.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    context.font = `${Math.round(side * 0.66)}px ${palette('sans')}`;
    context.textAlign = 'center';
    context.textBaseline = 'middle';
    counts.forEach((count, cell) => {
      const [x, y] = [(cell % grid.width) * side, Math.floor(cell / grid.width) * side];
      // The lanes of a vector are drawn as one bar.
      const isJoined = grid.computed !== 'inline' && computedNow.has(cell) && computedNow.has(cell + 1);
      context.fillStyle = palette(colourOf(state, cell));
      context.fillRect(x, y, isJoined ? side : side - gap, side - gap);
      if (count < 2 || !this.#showsDigits) return;
      context.fillStyle = palette(computedNow.has(cell) || loadedNow.has(cell) ? 'surface' : 'text');
      context.fillText(count > 9 ? '+' : String(count), x + (side - gap) / 2, y + side / 2);
    });
    if (storage) {
      const [left, top, right, bottom] = storage.map((cell) => cell * side);
      const line = Math.round(devicePixelRatio);
      context.lineWidth = line;
      context.strokeStyle = palette('text');
      context.strokeRect(left + line / 2, top + line / 2, right - left + side - line, bottom - top + side - line);
    }
    const tallies = [`${state.computes} computed`, `${state.loads} loaded`];
    this.#tally.textContent = tallies.filter((tally) => !tally.startsWith('0')).join(' · ') || this.#blank;
  }
}
