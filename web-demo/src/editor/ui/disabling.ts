// A button that is disabled loses the focus. So one that has it only says that it is disabled, until the focus leaves.

const isHeld = (target: unknown): target is HTMLButtonElement =>
  target instanceof HTMLButtonElement && target.getAttribute('aria-disabled') === 'true';

export function setDisabled(button: HTMLButtonElement, isDisabled: boolean): void {
  const holdsFocus = isDisabled && button === document.activeElement;
  button.setAttribute('aria-disabled', String(holdsFocus));
  button.disabled = isDisabled && !holdsFocus;
}

addEventListener('focusout', ({ target }) => {
  if (isHeld(target)) setDisabled(target, true);
});

addEventListener(
  'click',
  (event) => {
    if (isHeld(event.target)) event.stopPropagation();
  },
  { capture: true },
);
