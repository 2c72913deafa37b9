// Pointer and keyboard moves, for the curve's points and the crop's handles.

const ARROWS: Partial<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const SHIFT_FACTOR = 10;

export type Move = (across: number, down: number) => void;

/** `start` gives what to call as the pointer moves, with the whole way that it has come as fractions of `area`. */
export function onDrag(target: HTMLElement, area: HTMLElement, start: (event: PointerEvent) => Move): void {
  target.addEventListener('pointerdown', (first) => {
    if (first.button !== 0) return;
    first.stopPropagation();
    const { width, height } = area.getBoundingClientRect();
    const move = start(first);
    const held = new AbortController();
    const follow = ({ clientX, clientY, pointerId }: PointerEvent): void => {
      if (pointerId === first.pointerId) move((clientX - first.clientX) / width, (clientY - first.clientY) / height);
    };
    for (const name of ['pointerup', 'pointercancel']) {
      window.addEventListener(name, held.abort.bind(held), { signal: held.signal });
    }
    window.addEventListener('pointermove', follow, { signal: held.signal });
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
