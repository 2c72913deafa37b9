/** Lets a few tasks work at once, and the rest in the order that they came. */
export class Gate {
  #vacancies;
  /** @type {(() => void)[]} */
  #waiting = [];

  /** @param {number} width */
  constructor(width) {
    this.#vacancies = width;
  }

  /**
   * @template Result
   * @param {() => Promise<Result>} task
   * @returns {Promise<Result>}
   */
  async pass(task) {
    if (this.#vacancies > 0) this.#vacancies--;
    else await new Promise((resolve) => this.#waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#vacancies++;
    }
  }
}
