/** A hash table from points of i32 coordinates to values other than `undefined`. */
export class PointMap {
  constructor(dimensions) {
    this.dimensions = dimensions;
    this.clear();
  }

  clear(capacity = 256) {
    this.keys = new Int32Array(capacity * this.dimensions);
    this.values = new Array(capacity).fill(undefined);
    this.size = 0;
  }

  /** The slot that holds the point at `start` of `coordinates`, or the free one where it belongs. */
  slotOf(coordinates, start) {
    const { dimensions, keys, values } = this;
    const mask = values.length - 1;
    let hash = 0;
    for (let k = 0; k < dimensions; k++) hash = Math.imul(hash ^ coordinates[start + k], 0x9e3779b1);
    for (let slot = hash >>> Math.clz32(mask); ; slot = (slot + 1) & mask) {
      if (values[slot] === undefined) return slot;
      let k = 0;
      while (k < dimensions && keys[slot * dimensions + k] === coordinates[start + k]) k++;
      if (k === dimensions) return slot;
    }
  }

  get(point) {
    return this.values[this.slotOf(point, 0)];
  }

  set(point, value) {
    if (2 * this.size >= this.values.length) this.grow();
    this.put(point, 0, value);
  }

  put(coordinates, start, value) {
    const { dimensions, keys, values } = this;
    const slot = this.slotOf(coordinates, start);
    if (values[slot] === undefined) this.size++;
    for (let k = 0; k < dimensions; k++) keys[slot * dimensions + k] = coordinates[start + k];
    values[slot] = value;
  }

  grow() {
    const { dimensions, keys, values } = this;
    this.clear(4 * values.length);
    values.forEach((value, slot) => {
      if (value !== undefined) this.put(keys, slot * dimensions, value);
    });
  }
}
