import { button, byId, element } from '../../shared/dom.js';
import type { Comparison, Contestant } from '../engine/services.js';
import { figure } from './figures.js';

export interface PinActions {
  readonly use: (schedule: string) => void;
  readonly remove: (schedule: string) => void;
}

/** A schedule is known by its first line, which may be a comment. */
function nameOf(schedule: string): string {
  return (
    schedule
      .trim()
      .split('\n')[0]
      .replace(/^\/\/\s*/, '') || 'Automatic'
  );
}

function barOf(result: Contestant | undefined, slowest: number): HTMLElement {
  if (!result) return element('div', { class: 'pin-result muted' }, 'Not measured yet');
  if ('error' in result) return element('div', { class: 'pin-result bad' }, result.error);
  const bar = element('span', { class: 'bar' });
  bar.style.setProperty('--share', String(result.ms / slowest));
  const gain = result.ms < slowest && result.ms > 0 ? `, ${(slowest / result.ms).toFixed(1)}× as fast` : '';
  const fault = result.isIdentical ? '' : element('span', { class: 'bad' }, 'Its pixels differ.');
  return element('div', { class: 'pin-result' }, bar, `${figure(result.ms)} ms${gain}`, fault);
}

function gpuItem(ms: number, slowest: number): HTMLElement {
  const heading = element('div', { class: 'pin-heading' }, element('b', {}, 'GPU'));
  return element('li', {}, heading, barOf({ ms, isIdentical: true }, slowest));
}

/** A GPU rounds floats in its own way, so a small gap is no fault. */
function describeGpu({ gap }: NonNullable<Comparison['gpu']>): string {
  if (gap === undefined) return 'Pin a schedule to race the CPU against the GPU.';
  const likeness = gap === 0 ? 'gives the same pixels' : `gives values within ${figure(gap)} of the first`;
  return `Pinned schedules run on the CPU. The GPU ${likeness}. Speeds are against the slowest, without copies.`;
}

/** There is no `comparison` until they are measured. */
export function showPins(pins: readonly string[], actions: PinActions, comparison: Comparison = { pins: [] }): void {
  const { pins: results, gpu } = comparison;
  const timed = results.filter((result) => 'ms' in result);
  const slowest = Math.max(...timed.map(({ ms }) => ms), gpu?.ms ?? 0, Number.MIN_VALUE);
  const items = pins.map((schedule, index) => {
    const name = nameOf(schedule);
    const heading = element(
      'div',
      { class: 'pin-heading' },
      element('span', { title: schedule }, name),
      button('Use', actions.use.bind(null, schedule), { class: 'quiet', 'aria-label': `Use ${name}` }),
      button('×', actions.remove.bind(null, schedule), { class: 'quiet', 'aria-label': `Unpin ${name}` }),
    );
    return element('li', {}, heading, barOf(results.at(index), slowest));
  });
  byId('pins', HTMLElement).replaceChildren(...(gpu ? [gpuItem(gpu.ms, slowest)] : []), ...items);

  const verdict = byId('pin-verdict', HTMLElement);
  const areIdentical = timed.every(({ isIdentical }) => isIdentical);
  if (gpu && areIdentical) {
    verdict.className = 'muted';
    verdict.textContent = describeGpu(gpu);
  } else if (timed.length < 2) {
    verdict.className = 'muted';
    verdict.textContent = 'Pin two or more schedules to race them on this program and photo.';
  } else {
    verdict.className = areIdentical ? 'good' : 'bad';
    verdict.textContent = areIdentical
      ? `✓ All ${timed.length} give identical pixels. Speeds are against the slowest.`
      : 'The pixels differ.';
  }
}
