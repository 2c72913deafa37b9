// The looks panel: copy and paste, and the named looks.

import { button, byId, element } from '../../shared/dom.js';
import { firstFree } from '../../shared/names.js';
import { type Look, type NamedLook, lookOf } from '../model/edit.js';
import { isEqual } from '../model/equal.js';
import type { Shoot, Shot } from '../model/shoot.js';
import { LOOK_SUFFIX, writeLook } from '../storage/look-file.js';
import { download } from './download.js';
import { counted, showNotice } from './status.js';

function apply(shoot: Shoot, shots: readonly Shot[], look: Look): void {
  shoot.applyLook(shots, look);
  if (shots.length > 1) showNotice(`Applied to ${counted(shots.length, 'photo')}. Each can undo it.`);
}

function setUpClipboard(shoot: Shoot): void {
  const [paste, pasteToAll] = ['paste-look', 'paste-look-to-all'].map((id) => byId(id, HTMLButtonElement));
  let copied: Look | undefined;
  byId('copy-look', HTMLButtonElement).addEventListener('click', () => {
    copied = lookOf(shoot.current);
    paste.disabled = pasteToAll.disabled = false;
    showNotice(`Copied the look of “${shoot.current.photo.name}”.`);
  });
  paste.addEventListener('click', () => {
    if (copied) apply(shoot, [shoot.selected], copied);
  });
  pasteToAll.addEventListener('click', () => {
    if (copied) apply(shoot, shoot.shots, copied);
  });
}

/** A name that is taken gains a number, so no look replaces another. */
export function keepLook(shoot: Shoot, { name, look }: NamedLook): string {
  const taken = shoot.looks.map(([, other]) => other.name);
  const free = firstFree(taken, (suffix) => name + suffix);
  shoot.addLook({ name: free, look });
  return free;
}

function rowOf(shoot: Shoot, id: string, named: NamedLook): HTMLElement {
  const { name, look } = named;
  const action = (label: string, description: string, onClick: () => void): HTMLElement =>
    button(label, onClick, { 'aria-label': description, title: description });
  const toOne = action(name, `Apply “${name}”`, () => {
    apply(shoot, [shoot.selected], look);
  });
  const toAll = action('To all', `Apply “${name}” to all`, () => {
    apply(shoot, shoot.shots, look);
  });
  const toFile = action('To file', `Save “${name}” to a file`, () => {
    void writeLook(named).then((file) => {
      download(file, name + LOOK_SUFFIX);
    });
  });
  const remove = action('×', `Remove “${name}”`, () => {
    if (!confirm(`Remove the look “${name}”? Photos that have it stay as they are.`)) return;
    shoot.remove(id);
    byId('open-look', HTMLButtonElement).focus();
  });
  return element('li', {}, toOne, toAll, toFile, remove);
}

export function setUpLooks(shoot: Shoot): void {
  setUpClipboard(shoot);
  const nameBox = byId('look-name', HTMLInputElement);
  byId('keep-look', HTMLFormElement).addEventListener('submit', (event) => {
    event.preventDefault();
    showNotice(`Kept “${keepLook(shoot, { name: nameBox.value.trim() || 'Look', look: shoot.current })}”.`);
    nameBox.value = '';
  });
  let shown: unknown;
  shoot.watch(() => {
    const { looks } = shoot;
    if (isEqual(looks, shown)) return;
    shown = looks;
    byId('look-list', HTMLUListElement).replaceChildren(...looks.map(([id, look]) => rowOf(shoot, id, look)));
  });
}
