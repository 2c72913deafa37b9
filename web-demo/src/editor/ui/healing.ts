// The healing panel. A stroke shows as a line while it is painted, and is healed when the brush lifts.

import { byId } from '../../shared/dom.js';
import type { Stroke } from '../model/locals.js';
import type { Shoot } from '../model/shoot.js';
import { HEALING_SIZE } from '../model/sliders.js';
import { Brush } from './brush.js';
import { setDisabled } from './disabling.js';
import { Sheet, shape } from './sheet.js';
import { counted } from './status.js';

export function setUpHealing(shoot: Shoot, overlay: HTMLElement): void {
  const sheet = new Sheet(overlay, shoot);
  const brush = new Brush(shoot, sheet, HEALING_SIZE, 'heal-help', () => {
    const shot = shoot.selected;
    const draw = ({ radius, path }: Stroke): void => {
      // With its first point twice, a dab is a line too.
      const points = [...path.slice(0, 2), ...path].join(' ');
      sheet.draw(shape('polyline', { class: 'healing-stroke', points, 'stroke-width': 2 * radius }));
    };
    const cancel = (): void => {
      sheet.draw();
    };
    const end = (stroke: Stroke): void => {
      sheet.draw();
      shoot.changeEach([shot], ({ healing }) => ({ healing: [...healing, stroke] }));
    };
    return { draw, end, cancel };
  });
  byId('healing-size', HTMLDivElement).append(brush.size.row);

  const [removeLast, removeAll] = ['remove-stroke', 'remove-healing'].map((id) => byId(id, HTMLButtonElement));
  removeLast.addEventListener('click', () => {
    shoot.change({ healing: shoot.current.healing.slice(0, -1) });
  });
  removeAll.addEventListener('click', () => {
    shoot.change({ healing: [] });
  });
  shoot.watch(({ healing }) => {
    for (const remover of [removeLast, removeAll]) setDisabled(remover, healing.length === 0);
    byId('healing-count', HTMLSpanElement).textContent = counted(healing.length, 'stroke');
  });
}
