// Saved work in IndexedDB, as docs/editor.md describes it. An item is written in one transaction with its files, and
// only over the record that the writer last saw.

import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from 'idb';
import * as v from 'valibot';
import type { Bytes } from '../model/edit.js';
import type { Item } from '../model/shoot.js';
import { ITEM, RECORD } from './schemas.js';

const NAME = 'ambrotype.editor';
const STORES = ['items', 'files'] as const;

interface Stores extends DBSchema {
  items: { key: string; value: unknown; indexes: { files: string } };
  files: { key: string; value: Blob };
}

type Writing = IDBPTransaction<Stores, typeof STORES, 'readwrite'>;

export interface Closings {
  /** Another tab needs to upgrade or delete the database. */
  readonly onSuperseded: () => void;
  /** The browser has closed it, as it does when the site's data is cleared. */
  readonly onTerminated: () => void;
}

export interface Saved {
  /** As it is stored, to tell later whether the record has changed. */
  readonly json: string;
  readonly item: Item;
}

/** Gives the item as JSON in which each blob is replaced by its id, and those blobs. */
function pack(item: Item): { json: string; blobs: Map<string, Blob> } {
  const blobs = new Map<string, Blob>();
  const json = JSON.stringify(item, function (this: Bytes, _key, value: unknown) {
    if (!(value instanceof Blob)) return value;
    blobs.set(this.id, value);
    return this.id;
  });
  return { json, blobs };
}

function unpack(json: string, blobs: ReadonlyMap<unknown, Blob | undefined>): Item | undefined {
  const reviver = (key: string, value: unknown): unknown => (key === 'bytes' ? blobs.get(value) : value);
  const result = v.safeParse(v.pipe(v.string(), v.parseJson({ reviver }), ITEM), json);
  return result.success ? result.output : undefined;
}

async function putItem(transaction: Writing, id: string, item: Item): Promise<Saved> {
  const { json, blobs } = pack(item);
  const files = transaction.objectStore('files');
  for (const [file, blob] of blobs) if ((await files.count(file)) === 0) await files.put(blob, file);
  await transaction.objectStore('items').put({ version: 1, files: [...blobs.keys()], json }, id);
  return { json, item };
}

/** Removes those of these files that no record names. */
async function freeFiles(transaction: Writing, ids: readonly string[]): Promise<void> {
  for (const id of ids) {
    const users = await transaction.objectStore('items').index('files').count(id);
    if (users === 0) await transaction.objectStore('files').delete(id);
  }
}

export class Database {
  readonly #connection: IDBPDatabase<Stores>;

  private constructor(connection: IDBPDatabase<Stores>) {
    this.#connection = connection;
  }

  static async open({ onSuperseded, onTerminated }: Closings): Promise<Database> {
    const connection = await openDB<Stores>(NAME, 1, {
      upgrade(empty) {
        empty.createObjectStore('items').createIndex('files', 'files', { multiEntry: true });
        empty.createObjectStore('files');
      },
      blocking() {
        connection.close();
        onSuperseded();
      },
      terminated: onTerminated,
    });
    return new Database(connection);
  }

  ids(): Promise<string[]> {
    return this.#connection.getAllKeys('items');
  }

  /** A record is `'unreadable'` if it is damaged, or of a newer version. */
  async read(id: string): Promise<Saved | 'unreadable' | undefined> {
    const transaction = this.#connection.transaction(STORES);
    const record = await transaction.objectStore('items').get(id);
    if (record === undefined) return undefined;
    if (!v.is(RECORD, record)) return 'unreadable';
    const blobs = await Promise.all(record.files.map((file) => transaction.objectStore('files').get(file)));
    const item = unpack(record.json, new Map(record.files.map((file, index) => [file, blobs[index]])));
    return item ? { json: record.json, item } : 'unreadable';
  }

  /** Stores the item, or with none removes it. It gives `'conflict'`, and changes nothing, if what is there is not `seen`. */
  async write(id: string, seen: Saved | undefined, item: Item | undefined): Promise<Saved | 'conflict' | undefined> {
    const transaction = this.#connection.transaction(STORES, 'readwrite');
    const work = async (): Promise<Saved | 'conflict' | undefined> => {
      const old = await transaction.objectStore('items').get(id);
      const isSeen = v.is(RECORD, old) && old.json === seen?.json;
      if (old !== undefined && !isSeen) return 'conflict';
      if (!item) await transaction.objectStore('items').delete(id);
      const saved = item && (await putItem(transaction, id, item));
      if (isSeen) await freeFiles(transaction, old.files);
      return saved;
    };
    const [result] = await Promise.all([work(), transaction.done]).catch((error: unknown) => {
      throw transaction.error ?? error; // A request that an abort cut short does not know the cause.
    });
    return result;
  }

  /** Removes every record, readable or not, and gives their ids. */
  async clear(): Promise<string[]> {
    const transaction = this.#connection.transaction(STORES, 'readwrite');
    const [ids] = await Promise.all([
      transaction.objectStore('items').getAllKeys(),
      ...STORES.map((name) => transaction.objectStore(name).clear()),
      transaction.done,
    ]);
    return ids;
  }
}
