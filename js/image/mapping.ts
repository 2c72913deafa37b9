// Maps between the points of two pictures, which are counted in pixels from the top left corner.

export type Point = readonly [x: number, y: number];
export type Row = readonly [across: number, down: number, shift: number];

/** Takes (x, y) to what the first two rows make of (x, y, 1), each divided by what the third does. */
export type Mapping = readonly [Row, Row, Row];

export function scaling([across, down]: Point, [left, top]: Point = [0, 0]): Mapping {
  return [
    [across, 0, left],
    [0, down, top],
    [0, 0, 1],
  ];
}

export const IDENTITY = scaling([1, 1]);
export const TRANSPOSITION: Mapping = [IDENTITY[1], IDENTITY[0], IDENTITY[2]];

function tabulated(entry: (row: number, column: number) => number): Mapping {
  const rowAt = (row: number): Row => [entry(row, 0), entry(row, 1), entry(row, 2)];
  return [rowAt(0), rowAt(1), rowAt(2)];
}

/** `inner`, and then `outer`. */
export function composed(outer: Mapping, inner: Mapping): Mapping {
  return tabulated((row, column) => outer[row].reduce((sum, value, k) => sum + value * inner[k][column], 0));
}

export function inverted(mapping: Mapping): Mapping {
  const at = (row: number, column: number): number => mapping[row % 3][column % 3];
  const cofactor = (row: number, column: number): number =>
    at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1);
  const determinant = mapping[0].reduce((sum, value, column) => sum + value * cofactor(0, column), 0);
  return tabulated((row, column) => cofactor(column, row) / determinant);
}
