// Tells how saving stands, asks before the page closes on anything unsaved, and removes all on request.

import { byId } from '../../shared/dom.js';
import type { Item, Shoot } from '../model/shoot.js';
import { Keeper, type Keeping } from '../storage/keeper.js';
import { clearProblem, counted, showProblem } from './status.js';

const TROUBLES = {
  full: "This browser's storage is full, so some work is not saved. Export it, or remove photos to make room.",
  cleared:
    "This browser has cleared or closed the editor's storage, so nothing is saved. Export your work, and reload.",
  superseded:
    'A newer version of the editor keeps the saved work now, so nothing is saved here. Export your changes, and reload.',
};

function showState({ hasUnsaved, trouble, unreadable }: Keeping): void {
  const unsaved = trouble ? 'Not saved' : 'Saving…';
  const text = hasUnsaved ? unsaved : trouble ? '' : 'Saved in this browser';
  const label = byId('saved', HTMLSpanElement);
  if (label.textContent !== text) label.textContent = text;

  if (!trouble) clearProblem('saving');
  else if (typeof trouble === 'string') showProblem('saving', TROUBLES[trouble]);
  else
    showProblem('saving', `This browser does not let work be saved, so export it before you leave. ${trouble.message}`);

  const leftAlone = 'damaged, or from a newer version of the editor. Only Remove all deletes such work.';
  if (unreadable === 0) clearProblem('unreadable');
  else showProblem('unreadable', `${counted(unreadable, 'saved item')} could not be opened: ${leftAlone}`);
}

/** Each tab comes back from a reload on its own photo. */
function rememberSelection(shoot: Shoot): void {
  shoot.select(shoot.shots.find(({ id }) => id === history.state) ?? shoot.shots[0]);
  shoot.watch(() => {
    if (history.state !== shoot.selected.id) history.replaceState(shoot.selected.id, '');
  });
}

/** Settles when the saved work is in the shoot. */
export async function setUpSaving(shoot: Shoot): Promise<void> {
  const onConflict = (item: Item): void => {
    const name = item.kind === 'photo' ? item.edit.photo.name : item.name;
    showProblem('conflict', `“${name}” was also changed elsewhere. Both versions are kept.`);
  };
  const keeper = new Keeper(shoot, { onState: showState, onConflict });
  await keeper.start();
  rememberSelection(shoot);

  let count = shoot.shots.length;
  shoot.watch(() => {
    if (shoot.shots.length < count) clearProblem('conflict');
    count = shoot.shots.length;
  });
  document.addEventListener('visibilitychange', () => void keeper.flush());
  window.addEventListener('beforeunload', (event) => {
    if (!keeper.hasUnsaved) return;
    void keeper.flush();
    event.preventDefault();
  });
  byId('remove-all', HTMLButtonElement).addEventListener('click', () => {
    const question = 'Remove every photo, edit and look from this browser? Your own files stay as they are.';
    if (confirm(question)) void keeper.removeAll();
  });
}
