// A trace as the worker hands it to the page.

export const Mark = { task: 0, taskEnd: 1, keep: 2, discard: 3, compute: 4, load: 5, fill: 6 } as const;

/** The kind of mark, its grid, and the first and last cell as x and y. */
export const MARK_WORDS = 6;

export interface Grid {
  readonly name: string;
  readonly computed: string;
  /** The coordinates of cell (0, 0). */
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface Film {
  readonly grids: readonly Grid[];
  readonly marks: Int32Array;
  /** How many marks have passed after each step. Step 0 is the empty start. */
  readonly stepEnds: readonly number[];
  /** Without them, a step is a stage's storage taking in a box, which is a `fill`. */
  readonly hasPoints: boolean;
}
