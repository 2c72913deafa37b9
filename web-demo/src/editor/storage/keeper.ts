// Keeps the shoot and the database alike, in every tab. Each photo and look is saved by itself, so tabs that work on
// different ones never meet. Where two change one photo at once, both versions are kept.

import { isEqual } from '../model/equal.js';
import type { Item, Shoot } from '../model/shoot.js';
import { Database, type Saved } from './database.js';

/** A drag would otherwise write at every frame, and take time from drawing. */
const WRITE_PAUSE_MS = 250;

export interface Keeping {
  /** Whether closing the page would lose anything. */
  readonly hasUnsaved: boolean;
  /** Why it would, unless it is only that a write is under way. */
  readonly trouble?: 'full' | 'superseded' | 'cleared' | Error;
  /** How many records are damaged, or of a newer version. */
  readonly unreadable: number;
}

export interface KeeperEvents {
  readonly onState: (state: Keeping) => void;
  readonly onConflict: (item: Item) => void;
}

function troubleOf(error: unknown): Keeping['trouble'] {
  if (!(error instanceof Error)) return new Error(String(error));
  return error.name === 'QuotaExceededError' ? 'full' : error.name === 'VersionError' ? 'superseded' : error;
}

export class Keeper {
  readonly #shoot: Shoot;
  readonly #events: KeeperEvents;
  /** It carries the id of each record that is written. */
  readonly #channel = new BroadcastChannel('ambrotype.editor');
  #database: Database | undefined;
  /** Why the database is not open. */
  #closure: Keeping['trouble'];
  /** What this tab last saw in the database. */
  readonly #seen = new Map<string, Saved>();
  /** Writes that failed. One is tried again when its item changes, or when a removal may have made room. */
  readonly #refused = new Map<string, { item: Item | undefined; trouble: Keeping['trouble'] }>();
  readonly #unreadable = new Set<string>();
  #queue: Promise<void> = Promise.resolve();
  #isWriteDue = false;

  constructor(shoot: Shoot, events: KeeperEvents) {
    this.#shoot = shoot;
    this.#events = events;
  }

  /** Settles when the saved work is in the shoot. Without a database the editor still works. */
  async start(): Promise<void> {
    this.#channel.onmessage = ({ data: id }: MessageEvent<string>) => void this.#inTurn(() => this.#read(id));
    await this.#inTurn(async () => {
      this.#database = await Database.open({
        onSuperseded: () => {
          this.#close('superseded');
        },
        onTerminated: () => {
          this.#seen.clear();
          this.#close('cleared');
        },
      });
      await Promise.all((await this.#database.ids()).map((id) => this.#read(id)));
    });
    let count = 0;
    this.#shoot.watch(() => {
      const { size } = this.#shoot.items;
      if (size < count) this.#refused.clear();
      count = size;
      this.#report();
      this.#writeSoon();
    });
  }

  /** Writes what is unsaved without the usual pause. */
  flush(): Promise<void> {
    return this.#inTurn(() => this.#writeChanges());
  }

  /** Empties the shoot and the database. */
  removeAll(): Promise<void> {
    return this.#inTurn(async () => {
      for (const id of (await this.#database?.clear()) ?? []) this.#channel.postMessage(id);
      for (const known of [this.#seen, this.#refused, this.#unreadable]) known.clear();
      this.#shoot.remove(...this.#shoot.items.keys());
    });
  }

  get hasUnsaved(): boolean {
    return this.#changedIds().length > 0;
  }

  #changedIds(): string[] {
    const { items } = this.#shoot;
    const ids = new Set([...this.#seen.keys(), ...items.keys()]);
    return [...ids].filter((id) => !isEqual(items.get(id), this.#seen.get(id)?.item));
  }

  #inTurn(task: () => Promise<void>): Promise<void> {
    return (this.#queue = this.#queue.then(task).then(this.#report.bind(this), (error: unknown) => {
      this.#close(troubleOf(error));
    }));
  }

  #close(reason: Keeping['trouble']): void {
    this.#database = undefined;
    this.#closure = reason;
    this.#report();
  }

  #report(): void {
    const changed = this.#changedIds();
    const trouble = this.#closure ?? changed.map((id) => this.#refused.get(id)?.trouble).find(Boolean);
    this.#events.onState({ hasUnsaved: changed.length > 0, trouble, unreadable: this.#unreadable.size });
  }

  /** The first change after a lull is written at once. */
  #writeSoon(): void {
    if (this.#isWriteDue || !this.#changedIds().some((id) => !this.#isRefused(id))) return;
    this.#isWriteDue = true;
    void this.flush().then(() => {
      setTimeout(() => {
        this.#isWriteDue = false;
        this.#writeSoon();
      }, WRITE_PAUSE_MS);
    });
  }

  #isRefused(id: string): boolean {
    const refusal = this.#refused.get(id);
    return !this.#database || (!!refusal && isEqual(refusal.item, this.#shoot.items.get(id)));
  }

  async #writeChanges(): Promise<void> {
    for (const id of this.#changedIds()) {
      if (this.#isRefused(id)) continue;
      const item = this.#shoot.items.get(id);
      await this.#write(id, item).catch((error: unknown) => {
        this.#refused.set(id, { item, trouble: troubleOf(error) });
      });
    }
  }

  async #write(id: string, item: Item | undefined): Promise<void> {
    const result = await this.#database?.write(id, this.#seen.get(id), item);
    this.#refused.delete(id);
    if (result === 'conflict') {
      this.#seen.delete(id);
      this.#shoot.setApart(id);
      if (item) this.#events.onConflict(item);
      await this.#read(id);
      return;
    }
    this.#remember(id, result);
    this.#channel.postMessage(id);
  }

  /** An item with changes of this tab's own is left as it is, and writing them will meet the conflict. */
  async #read(id: string): Promise<void> {
    if (!this.#database) return;
    // One record that the browser cannot read must not stop all saving, nor Remove all.
    const saved = await this.#database.read(id).catch(() => 'unreadable' as const);
    if (saved === 'unreadable') {
      this.#unreadable.add(id);
      return;
    }
    this.#unreadable.delete(id);
    const seen = this.#seen.get(id);
    if (saved?.json === seen?.json || !isEqual(this.#shoot.items.get(id), seen?.item)) return;
    this.#remember(id, saved);
    if (saved) this.#shoot.put(id, saved.item);
    else this.#shoot.remove(id);
  }

  #remember(id: string, saved: Saved | undefined): void {
    if (saved) {
      this.#seen.set(id, saved);
    } else {
      this.#seen.delete(id);
      this.#refused.clear();
    }
  }
}
