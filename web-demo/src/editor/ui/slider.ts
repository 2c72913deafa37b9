import { element } from '../../shared/dom.js';
import type { History } from '../model/history.js';
import { SLIDERS, type Slider, type SliderName } from '../model/sliders.js';

export interface SliderControl {
  readonly row: HTMLElement;
  readonly input: HTMLInputElement;
  show(value: number): void;
}

function format({ min, step, unit }: Slider, value: number): string {
  const decimals = String(step).split('.').at(1)?.length ?? 0;
  const sign = value < 0 ? '−' : value > 0 && min < 0 ? '+' : '';
  return `${sign}${Math.abs(value).toFixed(decimals)}${unit}`;
}

/** A double click, or Delete, puts it back to neutral. */
export function sliderControl(slider: Slider, onChange: (value: number) => void): SliderControl {
  const { label, min, max, step, neutral } = slider;
  const input = element('input', { type: 'range', min: `${min}`, max: `${max}`, step: `${step}`, 'aria-label': label });
  const output = element('output', { 'aria-hidden': 'true' });
  const row = element('label', { class: 'slider' }, element('span', {}, label), input, output);
  const show = (value: number): void => {
    input.valueAsNumber = value;
    output.textContent = format(slider, value);
    input.setAttribute('aria-valuetext', output.textContent);
    row.classList.toggle('changed', value !== neutral);
    const [from, to] = [Math.min(value, Math.max(min, 0)), Math.max(value, 0)];
    row.style.setProperty('--from', `${(100 * (from - min)) / (max - min)}%`);
    row.style.setProperty('--to', `${(100 * (to - min)) / (max - min)}%`);
  };
  const set = (value: number): void => {
    show(value);
    onChange(value);
  };
  input.addEventListener('input', () => {
    set(input.valueAsNumber);
  });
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
export function setUpSliders(history: History): void {
  for (const holder of document.querySelectorAll<HTMLElement>('[data-sliders]')) {
    for (const name of holder.dataset.sliders?.split(' ') as SliderName[]) {
      const control = sliderControl(SLIDERS[name], (value) => {
        history.change({ sliders: { ...history.current.sliders, [name]: value } }, name);
      });
      holder.append(control.row);
      history.watch(({ sliders }) => {
        control.show(sliders[name]);
      });
    }
  }
}
