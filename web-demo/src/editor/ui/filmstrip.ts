// The row of the shoot's photos, each shown with its edit.

import { byId, context2d, element } from '../../shared/dom.js';
import { type Edit, isEdited } from '../model/edit.js';
import type { Shoot, Shot } from '../model/shoot.js';
import type { Darkroom } from '../render/darkroom.js';
import { setDisabled } from './disabling.js';
import { TRIAL_SECONDS } from './stage.js';

/** Thumbnails share the preview's worker, and so wait for a lull. */
const THUMBNAIL_PAUSE_MS = 300;

interface Tile {
  readonly option: HTMLElement;
  readonly canvas: HTMLCanvasElement;
  drawn?: Edit;
}

export class Filmstrip {
  readonly #shoot: Shoot;
  readonly #darkroom: Darkroom;
  readonly #list = byId('filmstrip', HTMLDivElement);
  readonly #tiles = new Map<Shot, Tile>();
  #selected: Shot | undefined;
  #timer: number | undefined;
  #isDrawing = false;

  constructor(shoot: Shoot, darkroom: Darkroom) {
    this.#shoot = shoot;
    this.#darkroom = darkroom;
    this.#list.addEventListener('keydown', this.#onKey.bind(this));
    byId('remove-photo', HTMLButtonElement).addEventListener('click', this.#removeSelected.bind(this));
    shoot.watch(this.#show.bind(this));
  }

  #onKey(event: KeyboardEvent): void {
    const { shots, selected } = this.#shoot;
    const index = shots.indexOf(selected);
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: shots.length - 1 }[event.key];
    if (wanted !== undefined) this.#shoot.select(shots[wanted] ?? selected);
    else if (event.key === 'Delete' || event.key === 'Backspace') this.#removeSelected();
    else return;
    event.preventDefault();
  }

  #removeSelected(): void {
    const { selected, current, hasPhotos } = this.#shoot;
    if (!hasPhotos) return;
    if (confirm(`Remove “${current.photo.name}” and its edit from this browser?`)) this.#shoot.remove(selected.id);
  }

  #newTile(shot: Shot): Tile {
    const { name, miniature } = shot.history.current.photo;
    const canvas = element('canvas', { width: `${miniature.width}`, height: `${miniature.height}` });
    const option = element('div', { role: 'option', 'aria-label': name, title: name, tabindex: '-1' }, canvas);
    option.setAttribute('aria-selected', 'false');
    option.addEventListener('click', () => {
      this.#shoot.select(shot);
    });
    return { option, canvas };
  }

  #show(): void {
    const { shots, selected, hasPhotos } = this.#shoot;
    const hadFocus = this.#list.contains(document.activeElement);
    const present = new Set(shots);
    for (const [shot, { option }] of this.#tiles) {
      if (present.has(shot)) continue;
      option.remove();
      this.#tiles.delete(shot);
    }
    for (const [index, shot] of shots.entries()) {
      const tile = this.#tiles.get(shot) ?? this.#newTile(shot);
      this.#tiles.set(shot, tile);
      const inPlace = this.#list.children.item(index);
      if (inPlace !== tile.option) this.#list.insertBefore(tile.option, inPlace);
      if (tile.drawn !== shot.history.current) tile.option.classList.toggle('edited', isEdited(shot.history.current));
    }
    if (selected !== this.#selected) this.#mark(selected, hadFocus);
    setDisabled(byId('remove-photo', HTMLButtonElement), !hasPhotos);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => void this.#drawThumbnails(), THUMBNAIL_PAUSE_MS);
  }

  #mark(selected: Shot, takesFocus: boolean): void {
    this.#selected = selected;
    for (const [shot, { option }] of this.#tiles) {
      option.setAttribute('aria-selected', String(shot === selected));
      option.tabIndex = shot === selected ? 0 : -1;
    }
    const option = this.#tiles.get(selected)?.option;
    option?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    if (takesFocus) option?.focus();
  }

  async #drawThumbnails(): Promise<void> {
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    const findStale = (): [Shot, Tile] | undefined =>
      [...this.#tiles].find(([shot, { drawn }]) => drawn !== shot.history.current);
    for (let stale = findStale(); stale; stale = findStale()) {
      const [shot, tile] = stale;
      const edit = (tile.drawn = shot.history.current);
      const limitSeconds = edit.step ? TRIAL_SECONDS : undefined;
      // The stage tells why an edit cannot be drawn, when its photo is selected.
      const picture = await this.#darkroom.run('thumbnail', [edit], { limitSeconds }).catch(() => undefined);
      if (!picture) continue;
      Object.assign(tile.canvas, { width: picture.width, height: picture.height });
      context2d(tile.canvas, picture.colorSpace).putImageData(picture, 0, 0);
    }
    this.#isDrawing = false;
  }
}
