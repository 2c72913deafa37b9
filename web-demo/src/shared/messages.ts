import { button, element } from './dom.js';
import { reasonFor } from './failure.js';

const NOTICE_MS = 4000;

const tray = element('div', { class: 'messages', 'aria-live': 'polite' });
document.body.append(tray);

function show(text: string, attributes: Record<string, string>): HTMLElement {
  const message = element('div', attributes, element('span', {}, text));
  const dismiss = (): void => {
    message.remove();
  };
  message.append(button('×', dismiss, { class: 'quiet', 'aria-label': 'Dismiss' }));
  tray.replaceChildren(message);
  return message;
}

/** It goes away by itself. */
export function showNotice(text: string): void {
  const message = show(text, { class: 'message' });
  setTimeout(() => {
    message.remove();
  }, NOTICE_MS);
}

/** It stays until it is dismissed or removed, or another message takes its place. */
export function showError(problem: unknown): HTMLElement {
  return show(reasonFor(problem), { class: 'message error', role: 'alert' });
}
