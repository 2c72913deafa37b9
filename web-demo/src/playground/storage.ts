// Keeps work in the browser. Edited work is set aside, never overwritten, when other work is opened.

import { showError } from '../shared/messages.js';
import { type Work, toWork } from './work.js';

export interface Saved {
  readonly work: Work;
  /** Whether the user has changed its text or pins since it was opened. */
  readonly isEdited: boolean;
}

const CURRENT = 'ambrotype.playground.current';
const SET_ASIDE = 'ambrotype.playground.setAside';
const MOST_SET_ASIDE = 20;

let hasWarned = false;

function read<Value>(key: string, convert: (stored: unknown) => Value): Value | undefined {
  try {
    return convert(JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? ''));
  } catch {
    return undefined;
  }
}

function write(key: string, value: unknown): void {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    // Each tab also has a copy of its own, so that a reload never brings back the work of another.
    if (key === CURRENT) sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    if (!hasWarned) showError('This browser will not store your work. Use Share to keep it in a link.');
    hasWarned = true;
  }
}

export function loadCurrent(): Saved | undefined {
  return read(CURRENT, (stored) => ({ ...(stored as Saved), work: toWork((stored as Saved).work) }));
}

export function saveCurrent(saved: Saved): void {
  write(CURRENT, saved);
}

/** The newest is first. */
export function loadSetAside(): Work[] {
  return read(SET_ASIDE, (stored) => (stored as unknown[]).map(toWork)) ?? [];
}

export function setAside(work: Work): void {
  const others = loadSetAside().filter((other) => JSON.stringify(other) !== JSON.stringify(work));
  write(SET_ASIDE, [work, ...others].slice(0, MOST_SET_ASIDE));
}
