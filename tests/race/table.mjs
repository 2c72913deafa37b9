// A table is `{ title, columns, rows, means?, notes? }`. `columns` holds `[heading, format]` by key, and `rows` holds
// values by key, by name. A row may also have `void`, which says why it does not count, and `busy`.

export const ms = (value) => value.toFixed(value < 0.1 ? 4 : value < 10 ? 2 : value < 100 ? 1 : 0);
export const times = (value) => `${value.toFixed(2)}x`;
export const plain = (value) => value.toFixed(1);

export const isVoid = ({ rows }) => Object.values(rows).some((row) => row.void);

/** A row that an error makes void. */
export const orVoid = (measuring) => measuring.catch((error) => ({ void: error.message }));

/** One void leaves a table without means: dropping a kernel must not improve the score. */
export function geometricMeans(rows, keys) {
  if (isVoid({ rows })) return undefined;
  const meanOf = (key) => {
    const logarithms = Object.values(rows).flatMap((row) => (row[key] ? Math.log(row[key]) : []));
    return Math.exp(logarithms.reduce((sum, value) => sum + value, 0) / logarithms.length);
  };
  return Object.fromEntries(keys.map((key) => [key, meanOf(key)]));
}

export function formatTable({ title, columns, rows, means, notes = [] }) {
  const cells = (row, blank) =>
    Object.entries(columns).map(([key, [, format]]) => (Number.isFinite(row[key]) ? format(row[key]) : blank));
  const grid = [
    ['', ...Object.values(columns).map(([heading]) => heading)],
    ...Object.entries(rows).map(([name, row]) => [name, ...cells(row, row.void ? 'VOID' : '-')]),
    ...(means ? [['geomean', ...cells(means, '')]] : []),
  ];
  const widths = grid[0].map((_, column) => Math.max(...grid.map((line) => line[column].length)));
  const pad = (cell, column) => (column > 0 ? cell.padStart(widths[column]) : cell.padEnd(widths[column]));
  const warnings = Object.entries(rows).flatMap(([name, row]) => {
    if (row.void) return `${name} is void: ${row.void}`;
    return row.busy ? `${name} shared its core with another process: run it again` : [];
  });
  return [title, ...grid.map((line) => line.map(pad).join('  ').trimEnd()), ...warnings, ...notes].join('\n');
}
