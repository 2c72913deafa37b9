// Messages. They have rows of their own, and so cover nothing.

import { button, byId, element } from '../../shared/dom.js';

/** A problem lasts until it is dismissed, or until its topic is cleared or has another. */
export type Topic = 'starting' | 'opening' | 'drawing' | 'gpu' | 'exporting' | 'saving' | 'unreadable' | 'conflict';

const NOTICE_MS = 10_000;

const problems = new Map<Topic, { text: string; row: HTMLElement }>();
let noticeTimer: number | undefined;

export function clearProblem(topic: Topic): void {
  problems.get(topic)?.row.remove();
  problems.delete(topic);
}

/** One that has been dismissed comes back only with other words, or after it has been cleared. */
export function showProblem(topic: Topic, text: string): void {
  if (problems.get(topic)?.text === text) return;
  clearProblem(topic);
  const row = element('div', { class: 'problem', role: 'alert' }, element('span', {}, text));
  row.append(button('×', row.remove.bind(row), { class: 'quiet', 'aria-label': 'Dismiss' }));
  problems.set(topic, { text, row });
  byId('problems', HTMLDivElement).append(row);
}

/** It goes away by itself, unless it tells of work that is still going on. */
export function showNotice(text: string, { lasts = false } = {}): void {
  const notice = byId('notice', HTMLSpanElement);
  notice.textContent = text;
  clearTimeout(noticeTimer);
  if (!lasts) noticeTimer = window.setTimeout(() => (notice.textContent = ''), NOTICE_MS);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
