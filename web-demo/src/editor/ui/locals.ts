// The panel of local edits: their list, and the mask and the sliders of the chosen one.

import { button, byId } from '../../shared/dom.js';
import { newId } from '../../shared/ids.js';
import { type LocalEdit, MOST_LOCALS, type Mask, type Stroke, isNeutral, newMask } from '../model/locals.js';
import type { Shoot } from '../model/shoot.js';
import { BRUSH_SIZE, FEATHER, LOCAL_NEUTRAL, LOCAL_SLIDERS, SLIDERS } from '../model/sliders.js';
import { Brush, type Painting } from './brush.js';
import { setDisabled } from './disabling.js';
import { GradientHandles } from './gradient-handles.js';
import { Sheet } from './sheet.js';
import { sliderControl } from './slider.js';
import type { Stage } from './stage.js';

const NAMES: Record<Mask['kind'], string> = { linear: 'Linear', radial: 'Radial', brush: 'Brush' };

export class LocalsPanel {
  readonly #shoot: Shoot;
  readonly #stage: Stage;
  readonly #sheet: Sheet;
  readonly #handles: GradientHandles;
  readonly #brush: Brush;
  readonly #list = byId('local-list', HTMLDivElement);
  readonly #adders = [...document.querySelectorAll<HTMLButtonElement>('button[data-mask]')];
  readonly #showsMask = byId('show-mask', HTMLInputElement);
  readonly #inverts = byId('invert-mask', HTMLInputElement);
  readonly #erases = byId('erase', HTMLInputElement);
  readonly #brushFeather = sliderControl(FEATHER);
  readonly #radialFeather = sliderControl(FEATHER, (percent) => {
    this.#reshape({ feather: percent / 100 }, 'feather');
  });
  readonly #sliders = LOCAL_SLIDERS.map((name) => {
    const control = sliderControl(SLIDERS[name], (value) => {
      this.#change(({ sliders }) => ({ sliders: { ...sliders, [name]: value } }), name);
    });
    return { name, control };
  });
  #chosenId: string | undefined;

  constructor(shoot: Shoot, stage: Stage) {
    this.#shoot = shoot;
    this.#stage = stage;
    this.#sheet = new Sheet(stage.overlayFor('local'), shoot);
    this.#brush = new Brush(shoot, this.#sheet, BRUSH_SIZE, 'local-help', this.#beginStroke.bind(this));
    this.#handles = new GradientHandles(shoot, this.#sheet, (mask) => {
      this.#change(() => ({ mask }), 'handle');
    });
    byId('brush-settings', HTMLDivElement).append(this.#brush.size.row, this.#brushFeather.row);
    byId('radial-settings', HTMLDivElement).append(this.#radialFeather.row);
    byId('local-sliders', HTMLDivElement).append(...this.#sliders.map(({ control }) => control.row));

    for (const adder of this.#adders) {
      adder.addEventListener('click', this.#add.bind(this, adder.dataset.mask as Mask['kind']));
    }
    byId('remove-local', HTMLButtonElement).addEventListener('click', this.#remove.bind(this));
    this.#showsMask.addEventListener('change', this.#show.bind(this));
    this.#inverts.addEventListener('change', () => {
      this.#reshape({ isInverted: this.#inverts.checked });
    });
    shoot.watch(this.#show.bind(this));
  }

  get #chosen(): LocalEdit | undefined {
    const { locals } = this.#shoot.current;
    return locals.find(({ id }) => id === this.#chosenId) ?? locals.at(-1);
  }

  #add(kind: Mask['kind']): void {
    const mask = newMask(kind, this.#sheet.pointAt.bind(this.#sheet));
    const local = { id: (this.#chosenId = newId()), mask, sliders: LOCAL_NEUTRAL };
    this.#erases.checked = false;
    this.#shoot.change({ locals: [...this.#shoot.current.locals, local] });
  }

  #remove(): void {
    const chosen = this.#chosen;
    this.#shoot.change({ locals: this.#shoot.current.locals.filter((local) => local !== chosen) });
    if (!this.#chosen) this.#adders[0].focus();
  }

  #change(changesTo: (local: LocalEdit) => Partial<LocalEdit>, gesture?: string): void {
    const chosen = this.#chosen;
    const locals = this.#shoot.current.locals.map((local) =>
      local === chosen ? { ...local, ...changesTo(local) } : local,
    );
    this.#shoot.change({ locals }, gesture && `local ${gesture}`);
  }

  #reshape(changes: { feather?: number; isInverted?: boolean }, gesture?: string): void {
    this.#change(({ mask }) => (mask.kind === 'radial' ? { mask: { ...mask, ...changes } } : {}), gesture);
  }

  #beginStroke(): Painting {
    const painted = this.#chosen;
    const earlier = painted?.mask.kind === 'brush' ? painted.mask.strokes : [];
    const manner = { feather: this.#brushFeather.input.valueAsNumber / 100, erases: this.#erases.checked };
    const draw = (stroke: Stroke): void => {
      const mask: Mask = { kind: 'brush', strokes: [...earlier, { ...stroke, ...manner }] };
      this.#change(({ id }) => (id === painted?.id ? { mask } : {}), 'stroke');
    };
    return { draw, end: this.#shoot.endGesture.bind(this.#shoot), cancel: this.#shoot.checkpoint() };
  }

  #newChoice(index: number): HTMLElement {
    return button('', () => {
      this.#chosenId = this.#shoot.current.locals[index].id;
      this.#shoot.endGesture();
      this.#show();
    });
  }

  #showList(): void {
    const { locals } = this.#shoot.current;
    while (this.#list.children.length > locals.length) this.#list.lastChild?.remove();
    for (const [index, local] of locals.entries()) {
      const choice = this.#list.children.item(index) ?? this.#list.appendChild(this.#newChoice(index));
      const name = `${index + 1}. ${NAMES[local.mask.kind]}`;
      if (choice.textContent !== name) choice.textContent = name;
      choice.setAttribute('aria-pressed', String(local === this.#chosen));
    }
    for (const adder of this.#adders) setDisabled(adder, locals.length >= MOST_LOCALS);
  }

  #show(): void {
    const chosen = this.#chosen;
    const mask = chosen?.mask;
    this.#showList();
    byId('local-settings', HTMLDivElement).hidden = !chosen;
    for (const part of document.querySelectorAll<HTMLElement>('[data-for-mask]')) {
      part.hidden = part.dataset.forMask !== mask?.kind;
    }
    this.#brush.surface.hidden = mask?.kind !== 'brush';
    this.#handles.show(mask?.kind === 'brush' ? undefined : mask);
    if (mask?.kind === 'radial') {
      this.#radialFeather.show(Math.round(100 * mask.feather));
      this.#inverts.checked = mask.isInverted;
    }
    for (const { name, control } of this.#sliders) control.show((chosen?.sliders ?? LOCAL_NEUTRAL)[name]);
    // Until it has a setting, nothing else would show where an edit lies.
    this.#stage.showMask(chosen && (this.#showsMask.checked || isNeutral(chosen)) ? chosen.id : undefined);
  }
}
