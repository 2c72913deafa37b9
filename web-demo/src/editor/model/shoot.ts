// All the user's work: the photos, each with its own edit and history, and the named looks.

import { newId } from '../../shared/ids.js';
import { type Edit, type Look, type NamedLook, type Photo, lookOf, unedited } from './edit.js';
import { type History, historyOf, redone, undone, withEdit } from './history.js';

/** `addedAt` is in milliseconds since 1970, and gives the order. */
export type PhotoItem = Readonly<{ kind: 'photo'; addedAt: number; edit: Edit; draft?: string }>;
export type LookItem = Readonly<{ kind: 'look'; addedAt: number }> & NamedLook;
/** What is saved as one. */
export type Item = PhotoItem | LookItem;

/** A photo of the shoot. Only `Shoot` changes it. */
export interface Shot {
  id: string;
  readonly addedAt: number;
  history: History;
  /** Text in the box for the user's own step, which is not applied yet. */
  draft?: string;
}

const byAge = (first: { addedAt: number }, second: { addedAt: number }): number => first.addedAt - second.addedAt;

export class Shoot {
  readonly #sample: Photo;
  /** The sample, which stands in while there are no photos. It joins them once it is changed. */
  #standIn: Shot;
  #shots: Shot[] = [];
  #selected: Shot;
  readonly #looks = new Map<string, LookItem>();
  #gesture: string | undefined;
  #lastAddedAt = 0;
  readonly #listeners: ((edit: Edit) => void)[] = [];

  constructor(sample: Photo) {
    this.#sample = sample;
    this.#selected = this.#standIn = this.#newShot(sample);
  }

  /** There is always at least one. */
  get shots(): readonly Shot[] {
    return this.hasPhotos ? this.#shots : [this.#standIn];
  }

  /** Whether there is more than the untouched sample. */
  get hasPhotos(): boolean {
    return this.#shots.length > 0;
  }

  get selected(): Shot {
    return this.#selected;
  }

  /** The selected photo's edit. */
  get current(): Edit {
    return this.#selected.history.current;
  }

  /** With their ids, oldest first. */
  get looks(): [string, LookItem][] {
    return [...this.#looks].sort(([, first], [, second]) => byAge(first, second));
  }

  /** All that there is to save, by id. */
  get items(): Map<string, Item> {
    const items = new Map<string, Item>(this.#looks);
    for (const { id, addedAt, history, draft } of this.#shots) {
      items.set(id, { kind: 'photo', addedAt, edit: history.current, draft });
    }
    return items;
  }

  /** Calls `listener` now, and after each change, with the selected photo's edit. */
  watch(listener: (edit: Edit) => void): void {
    this.#listeners.push(listener);
    listener(this.current);
  }

  select(shot: Shot): void {
    this.#selected = shot;
    this.endGesture();
    this.#announce();
  }

  addPhoto(photo: Photo): Shot {
    const shot = this.#newShot(photo);
    this.#shots.push(shot);
    this.#announce();
    return shot;
  }

  addLook({ name, look }: NamedLook): void {
    this.put(newId(), { kind: 'look', addedAt: this.#nextTime(), name, look: lookOf(look) });
  }

  /** Takes in an item from storage. For a photo that is here already, it is a step that can be undone. */
  put(id: string, item: Item): void {
    const shot = this.#shots.find((other) => other.id === id);
    if (item.kind === 'look') this.#looks.set(id, item);
    else if (shot) Object.assign(shot, { history: withEdit(shot.history, item.edit), draft: item.draft });
    else this.#shots.push({ id, addedAt: item.addedAt, history: historyOf(item.edit), draft: item.draft });
    if (shot === this.#selected) this.endGesture();
    this.#shots.sort(byAge);
    this.#announce();
  }

  /** Takes the ids of photos or looks. */
  remove(...ids: string[]): void {
    const isKept = ({ id }: Shot): boolean => !ids.includes(id);
    const next = this.#shots.slice(this.#shots.indexOf(this.#selected)).find(isKept);
    this.#shots = this.#shots.filter(isKept);
    this.#selected = next ?? this.#shots.at(-1) ?? this.#standIn;
    for (const id of ids) this.#looks.delete(id);
    this.#announce();
  }

  /** Moves a photo to a new id, which leaves its old one to another version of it. */
  setApart(id: string): void {
    for (const shot of this.#shots) if (shot.id === id) shot.id = newId();
    this.#announce();
  }

  /** Changes in a row that name the same gesture, such as a drag of one slider, are undone as one. */
  change(changes: Partial<Edit>, gesture?: string): void {
    const { history } = this.#selected;
    const joinsLastStep = gesture !== undefined && gesture === this.#gesture;
    const changed = withEdit(history, { ...history.current, ...changes }, joinsLastStep);
    if (changed === history) return;
    this.#gesture = gesture;
    this.#update(this.#selected, { history: changed });
    this.#announce();
  }

  /** One step for each of these photos. */
  changeEach(shots: readonly Shot[], changesTo: (edit: Edit) => Partial<Edit>): void {
    for (const shot of shots) {
      const { current } = shot.history;
      this.#update(shot, { history: withEdit(shot.history, { ...current, ...changesTo(current) }) });
    }
    this.endGesture();
    this.#announce();
  }

  applyLook(shots: readonly Shot[], look: Look): void {
    this.changeEach(shots, () => lookOf(look));
  }

  reset(): void {
    this.change({ ...unedited(this.current.photo), lut: undefined, step: undefined });
  }

  setDraft(shot: Shot, draft: string | undefined): void {
    this.#update(shot, { draft });
    this.#announce();
  }

  endGesture(): void {
    this.#gesture = undefined;
  }

  /** Gives a function that takes back all that happens to the selected photo from now on, and leaves nothing to redo. */
  checkpoint(): () => void {
    const shot = this.#selected;
    const { history } = shot;
    return () => {
      this.#travel(shot, history);
    };
  }

  undo(): void {
    this.#travel(this.#selected, undone(this.#selected.history));
  }

  redo(): void {
    this.#travel(this.#selected, redone(this.#selected.history));
  }

  #travel(shot: Shot, history: History): void {
    this.#update(shot, { history });
    this.endGesture();
    this.#announce();
  }

  #update(shot: Shot, changes: Partial<Pick<Shot, 'history' | 'draft'>>): void {
    Object.assign(shot, changes);
    if (shot !== this.#standIn || (shot.history.past.length === 0 && shot.draft === undefined)) return;
    this.#shots.unshift(shot);
    this.#standIn = this.#newShot(this.#sample);
  }

  #newShot(photo: Photo): Shot {
    return { id: newId(), addedAt: this.#nextTime(), history: historyOf(unedited(photo)) };
  }

  /** Later than the last, however coarse the clock is. */
  #nextTime(): number {
    return (this.#lastAddedAt = Math.max(Date.now(), this.#lastAddedAt + 1));
  }

  #announce(): void {
    if (!this.shots.includes(this.#selected)) this.#selected = this.shots[0];
    for (const listener of this.#listeners) listener(this.current);
  }
}
