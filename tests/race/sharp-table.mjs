// What the races against native sharp share: their default size, and their table.

import { geometricMeans, ms, orVoid, times } from './table.mjs';

export const SIX_MEGAPIXELS = [3000, 2000];

/** `raceOne` takes a name, and gives `{ best: [ours, theirs], busy? }`. */
export async function tableAgainstSharp(title, names, raceOne) {
  const rowOf = ({ best: [ambrotype, sharp], busy }) => ({ ambrotype, sharp, ratio: sharp / ambrotype, busy });
  const rows = {};
  for (const name of names) rows[name] = await orVoid(raceOne(name).then(rowOf));
  const columns = { ambrotype: ['ambrotype', ms], sharp: ['native sharp', ms], ratio: ['ratio', times] };
  const notes = ['A ratio above 1 means that Ambrotype is faster.'];
  return { title, columns, rows, means: geometricMeans(rows, ['ratio']), notes };
}
