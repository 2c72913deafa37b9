// Where evaluation stands: the current values of one definition's or one reduction's variables.

import { Value } from './values.mjs';

export class Frame {
  constructor(size) {
    this.point = new Int32Array(size);
    // Counts the points visited, so that a remembered value knows when it is stale.
    this.visits = 0;
  }

  variable(position) {
    const { point } = this;
    return new Value('i32', () => point[position]);
  }

  moveTo(coordinates) {
    const { point } = this;
    for (let k = 0; k < point.length; k++) point[k] = coordinates[k];
    this.visits++;
  }

  /** `run`, but evaluated at most once at each point. */
  remember(run) {
    let visit = -1;
    let result;
    return () => {
      if (visit !== this.visits) {
        result = run();
        visit = this.visits;
      }
      return result;
    };
  }

  /** A value or tuple that may be used many times for the cost of one. Anything else is left as it is. */
  share(value) {
    if (Array.isArray(value)) return value.map((part) => this.share(part));
    return value instanceof Value ? new Value(value.type, this.remember(value.run)) : value;
  }

  /**
   * Calls `visit` at each point of the `{ start, end }` ranges, which are the frame's first variables, up to the first
   * where `goesOn` is false.
   */
  sweep(ranges, visit, goesOn = () => true) {
    const { point } = this;
    for (let k = 0; k < ranges.length; k++) {
      if (ranges[k].start >= ranges[k].end) return;
      point[k] = ranges[k].start;
    }
    for (;;) {
      this.visits++;
      if (!goesOn()) return;
      visit();
      let k = 0;
      for (; k < ranges.length && point[k] + 1 === ranges[k].end; k++) point[k] = ranges[k].start;
      if (k === ranges.length) return;
      point[k]++;
    }
  }
}
