// Matrices of three by three, for colours and for maps between pictures.

export type Matrix = readonly (readonly number[])[];

export const AXES = [0, 1, 2];

export function applied(matrix: Matrix, vector: readonly number[]): number[] {
  return matrix.map((row) => row.reduce((sum, value, axis) => sum + value * vector[axis], 0));
}

export function transposed(matrix: Matrix): Matrix {
  return AXES.map((column) => matrix.map((row) => row[column]));
}

export function product(left: Matrix, right: Matrix): Matrix {
  return left.map((row) => applied(transposed(right), row));
}

export function inverse(matrix: Matrix): Matrix {
  const at = (row: number, column: number): number => matrix[row % 3][column % 3];
  const cofactor = (r: number, c: number): number =>
    at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
  const determinant = AXES.reduce((sum, column) => sum + at(0, column) * cofactor(0, column), 0);
  return AXES.map((row) => AXES.map((column) => cofactor(column, row) / determinant));
}
