// Pointer and keyboard moves, for the curve's points and the tools that lie over the picture.

import { ARROWS } from '../../shared/arrows.js';

const SHIFT_FACTOR = 10;
/** The share of the picture by which an arrow key moves a tool over it. */
export const KEY_STEP = 0.01;

export type Move = (across: number, down: number) => void;

export interface Drag {
  /** It gets the whole way that the pointer has come, as fractions of the area. */
  readonly move?: Move;
  readonly end?: () => void;
  /** The drag was the start of a scroll or a pinch, and should leave no trace. */
  readonly cancel?: () => void;
}

export function onDrag(target: HTMLElement, area: HTMLElement, start: (event: PointerEvent) => Drag): void {
  target.addEventListener('pointerdown', (first) => {
    if (first.button !== 0 || !first.isPrimary) return;
    first.stopPropagation();
    const { width, height } = area.getBoundingClientRect();
    const { move, end, cancel } = start(first);
    const held = new AbortController();
    const options = { signal: held.signal, capture: true };
    const follow = ({ clientX, clientY, pointerId }: PointerEvent): void => {
      if (pointerId === first.pointerId) move?.((clientX - first.clientX) / width, (clientY - first.clientY) / height);
    };
    const finish = ({ type, pointerType }: PointerEvent): void => {
      if (pointerType !== first.pointerType) return; // A palm, beside a pen.
      held.abort();
      (type === 'pointerup' ? end : cancel)?.();
    };
    window.addEventListener('pointermove', follow, options);
    for (const name of ['pointerup', 'pointercancel', 'pointerdown'] as const) {
      window.addEventListener(name, finish, options);
    }
  });
}

/** An arrow key moves by 1, or by 10 with Shift. */
export function onArrows(target: HTMLElement, move: Move): void {
  target.addEventListener('keydown', (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.target !== target) return;
    event.preventDefault();
    const factor = event.shiftKey ? SHIFT_FACTOR : 1;
    move(factor * arrow[0], factor * arrow[1]);
  });
}
