// The crop panel, and the box that it puts over the picture.

import type { Rectangle } from 'ambrotype';
import { byId, element } from '../../shared/dom.js';
import { type Corner, moved, reshaped, resized, shapeOf } from '../model/crop.js';
import { type Framing, WHOLE_FRAME, mirrored, turnedLeft, turnedRight, turnedSize } from '../model/framing.js';
import type { Shoot } from '../model/shoot.js';
import { STRAIGHTEN } from '../model/sliders.js';
import { KEY_STEP, type Move, onArrows, onDrag } from './gestures.js';
import { sliderControl } from './slider.js';

const CORNERS: Record<string, Corner> = {
  'top left': { x: -1, y: -1 },
  'top right': { x: 1, y: -1 },
  'bottom left': { x: -1, y: 1 },
  'bottom right': { x: 1, y: 1 },
};
const ACTIONS: Record<string, (framing: Framing) => Framing> = {
  'turn-left': turnedLeft,
  'turn-right': turnedRight,
  mirror: mirrored,
  'reset-crop': () => WHOLE_FRAME,
};

function reframe(shoot: Shoot, changes: Partial<Framing>, gesture?: string): void {
  shoot.change({ framing: { ...shoot.current.framing, ...changes } }, gesture);
}

function setUpBox(shoot: Shoot, overlay: HTMLElement): void {
  const makePart = (
    name: string,
    classes: string,
    change: (crop: Rectangle, across: number, down: number) => Rectangle,
  ): HTMLElement => {
    const attributes = { role: 'group', tabindex: '0', 'aria-label': name, 'aria-describedby': 'crop-help' };
    const part = element('div', { class: classes, ...attributes });
    onDrag(part, overlay, () => {
      const { crop } = shoot.current.framing;
      const move: Move = (across, down) => {
        reframe(shoot, { crop: change(crop, across, down) }, 'crop');
      };
      return { move, cancel: shoot.checkpoint() };
    });
    onArrows(part, (across, down) => {
      reframe(shoot, { crop: change(shoot.current.framing.crop, across * KEY_STEP, down * KEY_STEP) }, 'crop');
    });
    return part;
  };

  const box = makePart('Crop area', 'crop-box', moved);
  for (const [name, corner] of Object.entries(CORNERS)) {
    const resize = (crop: Rectangle, across: number, down: number): Rectangle =>
      resized(crop, corner, across, down, shapeOf(shoot.current.photo, shoot.current.framing));
    box.append(makePart(`Crop corner, ${name}`, `crop-corner ${name}`, resize));
  }
  overlay.append(box);
  shoot.watch(({ framing: { crop } }) => {
    for (const side of ['left', 'top', 'width', 'height'] as const) box.style[side] = `${100 * crop[side]}%`;
  });
}

function setUpAspects(shoot: Shoot): void {
  const menu = byId('aspect', HTMLSelectElement);
  const aspectOf = (choice: string): number | undefined => {
    if (choice === 'free') return undefined;
    const turned = turnedSize(shoot.current.photo, shoot.current.framing);
    const [width, height] = choice === 'original' ? [turned.width, turned.height] : choice.split(':').map(Number);
    return width / height;
  };
  menu.addEventListener('change', () => {
    const { photo, framing } = shoot.current;
    const aspect = aspectOf(menu.value);
    const shape = shapeOf(photo, { ...framing, aspect });
    reframe(shoot, { aspect, crop: shape ? reshaped(framing.crop, shape) : framing.crop });
  });
  shoot.watch(({ framing: { aspect = 0 } }) => {
    const fits = ({ value }: { value: string }): boolean => Math.abs((aspectOf(value) ?? 0) - aspect) < 1e-9;
    if (!fits(menu)) menu.selectedIndex = [...menu.options].findIndex(fits);
  });
}

export function setUpCrop(shoot: Shoot, overlay: HTMLElement): void {
  setUpBox(shoot, overlay);
  setUpAspects(shoot);
  const straighten = sliderControl(STRAIGHTEN, (degrees) => {
    reframe(shoot, { straighten: degrees }, 'straighten');
  });
  byId('straighten', HTMLDivElement).append(straighten.row);
  shoot.watch(({ framing }) => {
    straighten.show(framing.straighten);
  });
  for (const [id, action] of Object.entries(ACTIONS)) {
    byId(id, HTMLButtonElement).addEventListener('click', () => {
      reframe(shoot, action(shoot.current.framing));
    });
  }
}
