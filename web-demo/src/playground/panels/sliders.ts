import type { ParamDeclaration } from 'ambrotype';
import { byId, element } from '../../shared/dom.js';
import { spanOf, valueOf } from '../engine/params.js';
import type { ParamValues } from '../work.js';

/** A value of `undefined` goes back to the default. */
type OnChange = (name: string, value: number | boolean | undefined) => void;

function controlFor(param: ParamDeclaration, value: number | boolean, onChange: OnChange): HTMLElement {
  const span = spanOf(param);
  const input = element('input', { type: param.type === 'bool' ? 'checkbox' : span ? 'range' : 'number' });
  const readout = element('output', {}, span ? String(value) : '');
  Object.assign(input, span ?? { step: param.type.startsWith('f') ? 'any' : '1' });
  if (typeof value === 'boolean') input.checked = value;
  else input.value = String(value);
  input.addEventListener('input', () => {
    if (span) readout.value = input.value;
    if (param.type === 'bool') onChange(param.name, input.checked);
    else if (Number.isFinite(input.valueAsNumber)) onChange(param.name, input.valueAsNumber);
  });
  return element('label', { class: 'slider' }, element('span', { title: param.name }, param.name), input, readout);
}

export class Sliders {
  readonly #host = byId('params', HTMLElement);
  #declarations = '';
  /** As last seen, by name. */
  readonly #defaults = new Map<string, ParamDeclaration['default']>();

  constructor(readonly onChange: OnChange) {}

  /** The controls stay while the declarations do, so that a drag is never interrupted. */
  show(params: readonly ParamDeclaration[], values: ParamValues): void {
    const declarations = JSON.stringify(params, (_, value: unknown) =>
      typeof value === 'bigint' ? `${value}` : value,
    );
    if (declarations === this.#declarations) return;
    this.#declarations = declarations;
    const controls = params.map((param) => {
      const isReset = this.#hasNewDefault(param);
      if (isReset && Object.hasOwn(values, param.name)) this.onChange(param.name, undefined);
      this.#defaults.set(param.name, param.default);
      return controlFor(param, valueOf(param, isReset ? {} : values), this.onChange);
    });
    this.#host.replaceChildren(...controls);
  }

  /** For when the values change by other means. */
  forget(): void {
    this.#declarations = '';
    this.#defaults.clear();
  }

  /** Whoever edits a default wants to see it, wherever the slider was. */
  #hasNewDefault({ name, default: value }: ParamDeclaration): boolean {
    return value !== undefined && this.#defaults.has(name) && this.#defaults.get(name) !== value;
  }
}
