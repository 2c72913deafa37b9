import { isEqual } from '../model/equal.js';

/** Keeps one result for as long as what it was made from stays the same. */
export class Memo<Result> {
  #last: { readonly key: readonly unknown[]; readonly result: Result } | undefined;

  async get(key: readonly unknown[], make: () => Result | Promise<Result>): Promise<Result> {
    if (!this.#last || !isEqual(this.#last.key, key)) this.#last = { key, result: await make() };
    return this.#last.result;
  }
}
