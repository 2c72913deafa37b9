/** Scrambles 32 bits. */
export function mix(word) {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return (word ^ (word >>> 16)) >>> 0;
}

/** Seeded choices. Different `stream`s of one seed are unrelated. */
export class Random {
  constructor(seed, stream = 0) {
    this.state = mix(mix(seed) + stream);
  }

  word() {
    this.state = (this.state + 0x9e3779b9) >>> 0;
    return mix(this.state);
  }

  chance(probability) {
    return this.word() < probability * 2 ** 32;
  }

  /** Both ends are included. */
  between(low, high) {
    return low + (this.word() % (high - low + 1));
  }

  pick(items) {
    return items[this.word() % items.length];
  }

  /** Picks from `[weight, item]` pairs. A weight may be `false`, for an item that does not apply. */
  weighted(pairs) {
    let rest = (this.word() / 2 ** 32) * pairs.reduce((total, [weight]) => total + Number(weight), 0);
    return pairs.find(([weight]) => (rest -= Number(weight)) < 0)[1];
  }

  /** Calls one function of `[weight, function]` pairs. */
  oneOf(pairs) {
    return this.weighted(pairs)();
  }

  /** Between `low` and `high` results of `make`. */
  several(low, high, make) {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }

  shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(this.word() % left.length, 1)[0]);
  }
}
