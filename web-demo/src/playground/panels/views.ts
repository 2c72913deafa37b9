// The choice of what the picture shows: a stage, a slice of it, and whether bytes are stretched.

import type { StageDescription } from 'ambrotype';
import { byId, element } from '../../shared/dom.js';
import { showNotice } from '../../shared/messages.js';
import { isBytes } from '../engine/display.js';
import type { Rendering } from '../engine/services.js';
import type { Cut, Slice, View } from '../engine/view.js';

/** More would make a long menu. */
const MOST_OPTIONS = 16;

function controlFor({ name, first, count, offersColour, slice }: Cut, onChoose: (slice: Slice) => void): HTMLElement {
  const last = first + count - 1;
  const control =
    count > MOST_OPTIONS ? element('input', { type: 'number', min: `${first}`, max: `${last}` }) : element('select');
  if (control instanceof HTMLSelectElement) {
    if (offersColour) control.add(new Option('all, as colour', 'colour'));
    for (let index = first; index <= last; index++) control.add(new Option(String(index)));
  }
  control.value = String(slice);
  control.addEventListener('input', () => {
    if (control.value === '' || !control.validity.valid) return;
    onChoose(control.value === 'colour' ? 'colour' : Number(control.value));
  });
  return element('label', {}, element('span', { class: 'muted' }, name), control);
}

export class ViewChooser {
  readonly #stage = byId('view', HTMLSelectElement);
  readonly #stretch = byId('stretch', HTMLInputElement);
  #view: View = { stage: '', slices: {} };
  /** Those that have controls, which stay while they do. */
  #axes = '';

  constructor(readonly onChoose: () => void) {
    this.#stage.addEventListener('change', () => {
      this.reset(this.#stage.value);
      onChoose();
    });
    this.#stretch.addEventListener('change', () => {
      this.#change({ stretchesBytes: this.#stretch.checked });
    });
  }

  get view(): View {
    return this.#view;
  }

  reset(stage = ''): void {
    this.#stage.value = stage;
    this.#view = { stage, slices: {} };
    this.#axes = '';
  }

  follow({ plane, levels, showsStage }: Rendering): void {
    if (!showsStage && this.#view.stage !== '') {
      showNotice(`The algorithm has no name for ${this.#view.stage}, so the result is shown.`);
      this.reset();
    }
    this.#stretch.disabled = !isBytes(plane);
    this.#stretch.checked = isBytes(plane) ? (this.#view.stretchesBytes ?? levels !== undefined) : true;
    const cuts = plane.cuts.filter(({ count }) => count > 1);
    const axes = JSON.stringify(cuts.map((cut) => ({ ...cut, slice: undefined })));
    if (axes === this.#axes) return;
    this.#axes = axes;
    const controls = cuts.map((cut) =>
      controlFor(cut, (slice) => {
        this.#change({ slices: { ...this.#view.slices, [cut.name]: slice } });
      }),
    );
    byId('slices', HTMLElement).replaceChildren(...controls);
  }

  offerStages(stages: readonly StageDescription[]): void {
    const names = stages.flatMap(({ name, computed, isBoundary }) => (computed === 'input' || isBoundary ? [] : name));
    const offered = [...this.#stage.options].slice(1).map(({ value }) => value);
    if (names.join() === offered.join()) return;
    const options = names.map((name) => new Option(name, name, false, name === this.#view.stage));
    this.#stage.replaceChildren(new Option('Result', ''), ...options);
  }

  #change(changes: Partial<View>): void {
    this.#view = { ...this.#view, ...changes };
    this.onChoose();
  }
}
