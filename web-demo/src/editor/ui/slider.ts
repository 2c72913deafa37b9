import { element } from '../../shared/dom.js';
import type { Shoot } from '../model/shoot.js';
import { SLIDERS, type Slider, type SliderName } from '../model/sliders.js';

export interface SliderControl {
  readonly row: HTMLElement;
  readonly input: HTMLInputElement;
  show(value: number): void;
}

/** In CSS pixels: how far a finger goes before its direction counts. */
const TOUCH_SLOP = 8;

/**
 * A browser moves a slider as soon as a finger comes down on it, even if the finger goes on to scroll. So this calls
 * `accept` for a finger's values only once it has gone sideways or tapped, and `refuse` until then.
 */
function onInputUnlessScrolling(input: HTMLInputElement, accept: (value: number) => void, refuse: () => void): void {
  let finger: { start: Touch; isScrolling: boolean; value?: number } | undefined;
  const letGo = (): void => {
    if (finger?.value !== undefined && !finger.isScrolling) accept(finger.value);
    finger = undefined;
  };
  const options = { capture: true, passive: true };
  input.addEventListener(
    'touchstart',
    (event) => (finger = { start: event.changedTouches[0], isScrolling: false }),
    options,
  );
  const follow = ({ changedTouches: { 0: now } }: TouchEvent): void => {
    if (!finger || finger.isScrolling) return;
    const [across, down] = [Math.abs(now.clientX - finger.start.clientX), Math.abs(now.clientY - finger.start.clientY)];
    if (Math.max(across, down) < TOUCH_SLOP) return;
    if (across > down) letGo();
    else finger.isScrolling = true;
  };
  input.addEventListener('touchmove', follow, options);
  input.addEventListener('touchend', letGo);
  input.addEventListener('touchcancel', () => (finger = undefined));
  input.addEventListener('input', () => {
    if (finger) {
      finger.value = input.valueAsNumber;
      refuse();
    } else {
      accept(input.valueAsNumber);
    }
  });
}

function format({ min, step, unit }: Slider, value: number): string {
  const decimals = String(step).split('.').at(1)?.length ?? 0;
  const sign = value < 0 ? '−' : value > 0 && min < 0 ? '+' : '';
  return `${sign}${Math.abs(value).toFixed(decimals)}${unit}`;
}

/** A double click, or Delete, puts it back to neutral. */
export function sliderControl(slider: Slider, onChange?: (value: number) => void): SliderControl {
  const { label, min, max, step, neutral } = slider;
  const input = element('input', { type: 'range', min: `${min}`, max: `${max}`, step: `${step}`, 'aria-label': label });
  const output = element('output', { 'aria-hidden': 'true' });
  const row = element('label', { class: 'slider' }, element('span', {}, label), input, output);
  let shown: number | undefined;
  const show = (value: number): void => {
    if (value === shown) return;
    input.valueAsNumber = shown = value;
    output.textContent = format(slider, value);
    input.setAttribute('aria-valuetext', output.textContent);
    row.classList.toggle('changed', value !== neutral);
    const [from, to] = [Math.min(value, Math.max(min, 0)), Math.max(value, 0)];
    row.style.setProperty('--from', `${(100 * (from - min)) / (max - min)}%`);
    row.style.setProperty('--to', `${(100 * (to - min)) / (max - min)}%`);
  };
  const set = (value: number): void => {
    show(value);
    onChange?.(value);
  };
  onInputUnlessScrolling(input, set, () => (input.valueAsNumber = shown ?? neutral));
  row.addEventListener('dblclick', () => {
    if (!input.disabled) set(neutral);
  });
  input.addEventListener('keydown', ({ key }) => {
    if (key === 'Delete' || key === 'Backspace') set(neutral);
  });
  show(neutral);
  return { row, input, show };
}

/** Fills each `data-sliders` element with the sliders that it names. */
export function setUpSliders(shoot: Shoot): void {
  for (const holder of document.querySelectorAll<HTMLElement>('[data-sliders]')) {
    for (const name of holder.dataset.sliders?.split(' ') as SliderName[]) {
      const control = sliderControl(SLIDERS[name], (value) => {
        shoot.change({ sliders: { ...shoot.current.sliders, [name]: value } }, name);
      });
      holder.append(control.row);
      shoot.watch(({ sliders }) => {
        control.show(sliders[name]);
      });
    }
  }
}
