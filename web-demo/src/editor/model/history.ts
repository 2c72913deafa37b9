// One photo's edit, with undo and redo. It is a value: each change gives another.

import type { Edit } from './edit.js';
import { isEqual } from './equal.js';

const MOST_STEPS = 200;

export interface History {
  readonly past: readonly Edit[];
  readonly current: Edit;
  /** The next to redo is last. */
  readonly future: readonly Edit[];
}

export function historyOf(current: Edit): History {
  return { past: [], current, future: [] };
}

/** With `joinsLastStep`, this edit and the one in force are undone as one. */
export function withEdit(history: History, edit: Edit, joinsLastStep = false): History {
  if (isEqual(edit, history.current)) return history;
  const past = joinsLastStep ? history.past : [...history.past, history.current].slice(-MOST_STEPS);
  return { past, current: edit, future: [] };
}

export function undone(history: History): History {
  const { past, current, future } = history;
  const last = past.at(-1);
  return last ? { past: past.slice(0, -1), current: last, future: [...future, current] } : history;
}

export function redone(history: History): History {
  const { past, current, future } = history;
  const next = future.at(-1);
  return next ? { past: [...past, current], current: next, future: future.slice(0, -1) } : history;
}
