// The pinned schedules, and their race.

import { button, byId, element } from '../../shared/dom.js';
import type { Comparison, Contestant } from '../engine/services.js';
import type { Work } from '../work.js';
import { figure } from './figures.js';
import { nameOf } from './pin-names.js';

export interface PinActions {
  readonly use: (schedule: string) => void;
  readonly remove: (schedule: string) => void;
}

interface Row {
  readonly item: HTMLElement;
  readonly result: HTMLElement;
  /** As in "2. Root". */
  readonly name: string;
}

function barOf(result: Contestant | undefined, slowest: number): (HTMLElement | string)[] {
  if (!result) return [element('span', { class: 'muted' }, 'Not measured yet')];
  if ('error' in result) return [element('span', { class: 'bad' }, result.error)];
  const bar = element('span', { class: 'bar' });
  bar.style.setProperty('--share', String(result.ms / slowest));
  const gain = result.ms < slowest && result.ms > 0 ? `, ${(slowest / result.ms).toFixed(1)}× as fast` : '';
  const fault = result.isIdentical ? '' : element('span', { class: 'bad' }, 'Its pixels differ.');
  return [bar, `${figure(result.ms)} ms${gain}`, fault];
}

/** A GPU rounds floats in its own way, so a small gap is no fault. */
function describeGpu({ gap }: NonNullable<Comparison['gpu']>): string {
  if (gap === undefined) return 'Pin a schedule to race the CPU against the GPU.';
  const likeness = gap === 0 ? 'gives the same pixels' : `gives values within ${figure(gap)} of the first`;
  return `Pinned schedules run on the CPU. The GPU ${likeness}. Speeds are against the slowest, without copies.`;
}

/** Gives its class and its text. */
function verdictOf({ pins, gpu }: Comparison): [string, string] {
  const timed = pins.filter((result) => 'ms' in result);
  if (!timed.every(({ isIdentical }) => isIdentical)) return ['bad', 'The pixels differ.'];
  if (gpu) return ['muted', describeGpu(gpu)];
  if (timed.length < 2) return ['muted', 'Pin two or more schedules to race them on this program and photo.'];
  return ['good', `✓ All ${timed.length} give identical pixels. Speeds are against the slowest.`];
}

function createRow(name: string, ...heading: HTMLElement[]): Row {
  const result = element('div', { class: 'pin-result' });
  return { name, result, item: element('li', {}, element('div', { class: 'pin-heading' }, ...heading), result) };
}

export class PinsPanel {
  readonly #list = byId('pins', HTMLElement);
  readonly #gpu = createRow('the GPU', element('b', {}, 'GPU'));
  #pins: readonly string[] = [];
  #rows: Row[] = [];
  /** All of the work that the times depend on. */
  #subject = '';

  constructor(readonly actions: PinActions) {}

  /** Rows stay while the pins do, and so keep the focus. */
  follow({ source, params, pins }: Work): void {
    const subject = JSON.stringify([source, params, pins]);
    if (subject === this.#subject) return;
    this.#subject = subject;
    if (JSON.stringify(pins) !== JSON.stringify(this.#pins)) this.#showPins(pins);
    this.forgetTimes();
  }

  forgetTimes(): void {
    this.showTimes({ pins: [] });
    if (this.#pins.length > 1) byId('pin-verdict', HTMLElement).textContent = '';
  }

  showTimes(comparison: Comparison): void {
    const { pins, gpu } = comparison;
    const rows = [...this.#rows, this.#gpu];
    const results = [...this.#rows.map((_, index) => pins.at(index)), gpu && { ms: gpu.ms, isIdentical: true }];
    const times = results.map((result) => (result && 'ms' in result ? result.ms : undefined));
    const measured = times.filter((ms) => ms !== undefined);
    const fastest = measured.length > 1 ? rows[times.indexOf(Math.min(...measured))] : undefined;
    for (const [index, row] of rows.entries()) {
      row.result.replaceChildren(...barOf(results[index], Math.max(...measured, Number.MIN_VALUE)));
      row.item.classList.toggle('fastest', row === fastest);
    }
    if (gpu) this.#list.prepend(this.#gpu.item);
    else this.#gpu.item.remove();
    byId('pin-fastest', HTMLElement).textContent = fastest ? `Fastest: ${fastest.name}.` : '';
    const verdict = byId('pin-verdict', HTMLElement);
    [verdict.className, verdict.textContent] = verdictOf(comparison);
  }

  #showPins(pins: readonly string[]): void {
    const focused = this.#rows.findIndex(({ item }) => item.contains(document.activeElement));
    this.#pins = pins;
    this.#rows = pins.map((schedule, index) => this.#rowFor(schedule, `${index + 1}. ${nameOf(schedule, pins)}`));
    this.#list.replaceChildren(...this.#rows.map(({ item }) => item));
    if (focused < 0) return;
    const neighbour = (this.#rows.at(focused) ?? this.#rows.at(-1))?.item.querySelector('summary');
    (neighbour ?? byId('compare-tab', HTMLElement)).focus();
  }

  #rowFor(schedule: string, name: string): Row {
    const { use, remove } = this.actions;
    const text = element('pre', {}, schedule.trim() || 'The compiler chooses.');
    return createRow(
      name,
      element('details', {}, element('summary', {}, name), text),
      button('Use', use.bind(null, schedule), { class: 'quiet', 'aria-label': `Use ${name}` }),
      button('×', remove.bind(null, schedule), { class: 'quiet', 'aria-label': `Unpin ${name}` }),
    );
  }
}
