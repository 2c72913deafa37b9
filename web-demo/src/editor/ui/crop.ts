// The crop panel, and the box that it puts over the picture.

import type { Rectangle } from 'ambrotype';
import { byId, element } from '../../shared/dom.js';
import { type Corner, moved, reshaped, resized, shapeOf } from '../model/crop.js';
import { type Framing, WHOLE_FRAME, mirrored, turnedLeft, turnedRight, turnedSize } from '../model/framing.js';
import type { History } from '../model/history.js';
import { STRAIGHTEN } from '../model/sliders.js';
import { onArrows, onDrag } from './gestures.js';
import { sliderControl } from './slider.js';

const CORNERS: Record<string, Corner> = {
  'top left': { x: -1, y: -1 },
  'top right': { x: 1, y: -1 },
  'bottom left': { x: -1, y: 1 },
  'bottom right': { x: 1, y: 1 },
};
const KEY_STEP = 0.01;
const ACTIONS: Record<string, (framing: Framing) => Framing> = {
  'turn-left': turnedLeft,
  'turn-right': turnedRight,
  mirror: mirrored,
  'reset-crop': () => WHOLE_FRAME,
};

function reframe(history: History, changes: Partial<Framing>, gesture?: string): void {
  history.change({ framing: { ...history.current.framing, ...changes } }, gesture);
}

function setUpBox(history: History, overlay: HTMLElement): void {
  const makePart = (
    name: string,
    classes: string,
    change: (crop: Rectangle, across: number, down: number) => Rectangle,
  ): HTMLElement => {
    const attributes = { role: 'group', tabindex: '0', 'aria-label': name, 'aria-describedby': 'crop-help' };
    const part = element('div', { class: classes, ...attributes });
    onDrag(part, overlay, () => {
      const { crop } = history.current.framing;
      return (across, down) => {
        reframe(history, { crop: change(crop, across, down) }, 'crop');
      };
    });
    onArrows(part, (across, down) => {
      reframe(history, { crop: change(history.current.framing.crop, across * KEY_STEP, down * KEY_STEP) }, 'crop');
    });
    return part;
  };

  const box = makePart('Crop area', 'crop-box', moved);
  for (const [name, corner] of Object.entries(CORNERS)) {
    const resize = (crop: Rectangle, across: number, down: number): Rectangle =>
      resized(crop, corner, across, down, shapeOf(history.current.photo, history.current.framing));
    box.append(makePart(`Crop corner, ${name}`, `crop-corner ${name}`, resize));
  }
  overlay.className = 'crop-overlay';
  overlay.hidden = true;
  overlay.append(box);
  history.watch(({ framing: { crop } }) => {
    for (const side of ['left', 'top', 'width', 'height'] as const) box.style[side] = `${100 * crop[side]}%`;
  });
}

function setUpAspects(history: History): void {
  const menu = byId('aspect', HTMLSelectElement);
  const aspectOf = (choice: string): number | undefined => {
    if (choice === 'free') return undefined;
    const turned = turnedSize(history.current.photo, history.current.framing);
    const [width, height] = choice === 'original' ? [turned.width, turned.height] : choice.split(':').map(Number);
    return width / height;
  };
  menu.addEventListener('change', () => {
    const { photo, framing } = history.current;
    const aspect = aspectOf(menu.value);
    const shape = shapeOf(photo, { ...framing, aspect });
    reframe(history, { aspect, crop: shape ? reshaped(framing.crop, shape) : framing.crop });
  });
  history.watch(({ framing: { aspect = 0 } }) => {
    const fits = ({ value }: { value: string }): boolean => Math.abs((aspectOf(value) ?? 0) - aspect) < 1e-9;
    if (!fits(menu)) menu.selectedIndex = [...menu.options].findIndex(fits);
  });
}

export function setUpCrop(history: History, overlay: HTMLElement): void {
  setUpBox(history, overlay);
  setUpAspects(history);
  const straighten = sliderControl(STRAIGHTEN, (degrees) => {
    reframe(history, { straighten: degrees }, 'straighten');
  });
  byId('straighten', HTMLDivElement).append(straighten.row);
  history.watch(({ framing }) => {
    straighten.show(framing.straighten);
  });
  for (const [id, action] of Object.entries(ACTIONS)) {
    byId(id, HTMLButtonElement).addEventListener('click', () => {
      reframe(history, action(history.current.framing));
    });
  }
}
