// Undo, redo and reset.

import { byId } from '../../shared/dom.js';
import { isEdited } from '../model/edit.js';
import type { Shoot } from '../model/shoot.js';
import { setDisabled } from './disabling.js';

export function setUpUndo(shoot: Shoot): void {
  const [undo, redo, reset] = ['undo', 'redo', 'reset'].map((id) => byId(id, HTMLButtonElement));
  undo.addEventListener('click', shoot.undo.bind(shoot));
  redo.addEventListener('click', shoot.redo.bind(shoot));
  reset.addEventListener('click', shoot.reset.bind(shoot));
  shoot.watch((edit) => {
    setDisabled(undo, shoot.selected.history.past.length === 0);
    setDisabled(redo, shoot.selected.history.future.length === 0);
    setDisabled(reset, !isEdited(edit));
  });

  for (const name of ['pointerdown', 'pointerup']) {
    window.addEventListener(name, shoot.endGesture.bind(shoot), { capture: true });
  }
  window.addEventListener('keydown', (event) => {
    if (event.key === 'Tab' || event.key === 'Enter') shoot.endGesture();
    const isElsewhere = document.querySelector('dialog[open], :is(textarea, input[type=text]):focus');
    const key = event.key.toLowerCase();
    if (isElsewhere || !(event.ctrlKey || event.metaKey) || (key !== 'z' && key !== 'y')) return;
    event.preventDefault();
    if (key === 'y' || event.shiftKey) shoot.redo();
    else shoot.undo();
  });
}
