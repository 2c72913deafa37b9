// The open work, and all that is saved. A page overwrites only its draft, an entry that it made itself and that no
// other page writes, so tabs cannot destroy each other's work and need no lock. Only the user removes other entries.

import { newId } from '../shared/ids.js';
import { type Entry, loadEntries, loadTab, migrate, removeEntry, storeEntry, storeTab } from './storage.js';
import { type Work, isSameWork } from './work.js';

/** The newest is first, and equal work is listed once. */
function listOf(entries: readonly Entry[]): Entry[] {
  const newestFirst = (first: Entry, second: Entry): number => second.savedAt - first.savedAt;
  const oldestFirst = [...entries].sort(newestFirst).reverse();
  return [...new Map(oldestFirst.map((entry) => [JSON.stringify(entry.work), entry])).values()].sort(newestFirst);
}

export class Workspace {
  #work: Work;
  #draftId: string | undefined;
  #lastSavedAt = 0;
  /** Entries that storage has refused, by id. They are offered again at each change. */
  readonly #unstored = new Map<string, Entry>();
  readonly #builtIn: readonly Work[];
  readonly #listeners: (() => void)[] = [];

  /** Work that is `builtIn` needs no saving. The first of it is open on a first visit. */
  constructor(builtIn: readonly Work[]) {
    this.#builtIn = builtIn;
    const tab = loadTab();
    // A duplicated tab has a copy of these, so their ids are not this page's to write.
    for (const { work } of tab?.unstored ?? []) this.#keep(work);
    const migrated = migrate((work) => this.#keep(work));
    this.#work = tab?.work ?? migrated ?? this.entries.at(0)?.work ?? builtIn[0];
    this.secure();
    // A page that comes back from the browser's cache has missed its storage events.
    for (const name of ['storage', 'pageshow']) addEventListener(name, this.#notify.bind(this));
  }

  get work(): Work {
    return this.#work;
  }

  get isBuiltIn(): boolean {
    return this.#isBuiltIn(this.#work);
  }

  /** Whether everything would outlive this tab. */
  get isStored(): boolean {
    return this.#unstored.size === 0;
  }

  get entries(): Entry[] {
    return listOf(this.#allEntries());
  }

  /** Without the entry that edits are going to. */
  get earlierEntries(): Entry[] {
    return listOf(this.#allEntries().filter(({ id }) => id !== this.#draftId));
  }

  /** Calls `listener` now, and when `earlierEntries` or `isStored` may have changed, or a draft begins. */
  watch(listener: () => void): void {
    this.#listeners.push(listener);
    listener();
  }

  edit(changes: Partial<Work>): void {
    const work = { ...this.#work, ...changes };
    if (isSameWork(work, this.#work)) return;
    const [wasStored, lastDraftId] = [this.isStored, this.#draftId];
    this.#work = work;
    if (!this.isBuiltIn) {
      this.#add((this.#draftId ??= newId()), work);
    } else if (this.#draftId !== undefined) {
      this.#delete(this.#draftId);
    }
    this.#store();
    if (this.#draftId === undefined || this.#draftId !== lastDraftId || this.isStored !== wasStored) this.#notify();
  }

  /** Saves the open work as it stands. Further edits go to a new entry. */
  setAside(): void {
    this.#draftId = undefined;
    this.secure();
  }

  open(work: Work): void {
    this.#keep(this.#work);
    this.#work = work;
    this.setAside();
  }

  /** Makes sure that the open work is saved: another tab may have removed it, or made room for it. */
  secure(): void {
    this.#keep(this.#work);
    this.#store();
    this.#notify();
  }

  remove(work: Work): void {
    for (const entry of this.#allEntries()) if (isSameWork(entry.work, work)) this.#delete(entry.id);
    this.secure();
  }

  #isBuiltIn(work: Work): boolean {
    return this.#builtIn.some((other) => isSameWork(other, work));
  }

  #allEntries(): Entry[] {
    return [...loadEntries().filter(({ id }) => !this.#unstored.has(id)), ...this.#unstored.values()];
  }

  /** Gives whether `work` would outlive this tab. */
  #keep(work: Work): boolean {
    if (this.#isBuiltIn(work)) return true;
    const id = this.#allEntries().find((entry) => isSameWork(entry.work, work))?.id ?? this.#add(newId(), work);
    return !this.#unstored.has(id);
  }

  #add(id: string, work: Work): string {
    this.#lastSavedAt = Math.max(Date.now(), this.#lastSavedAt + 1);
    const entry = { id, savedAt: this.#lastSavedAt, work };
    if (storeEntry(entry)) this.#unstored.delete(id);
    else this.#unstored.set(id, entry);
    return id;
  }

  #delete(id: string): void {
    this.#unstored.delete(id);
    removeEntry(id);
    if (id === this.#draftId) this.#draftId = undefined;
  }

  #store(): void {
    for (const entry of this.#unstored.values()) if (storeEntry(entry)) this.#unstored.delete(entry.id);
    storeTab({ work: this.#work, unstored: [...this.#unstored.values()] });
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
