// The local Laplacian filter as its paper has it: whole remapped copies, in doubles, with no table.

import { expectLevels, luma, photo, reader } from './helpers.js';

const { ceil, exp, floor, max, min } = Math;
const LEVELS = 6;
const SHADES = 8;

function remembered(f) {
  const known = new Map();
  return (x, y) => {
    const key = `${x},${y}`;
    if (!known.has(key)) known.set(key, f(x, y));
    return known.get(key);
  };
}

function halved(f) {
  const column = (x, y) => f(x, y - 1) + 2 * f(x, y) + f(x, y + 1);
  return remembered((x, y) => (column(2 * x - 1, 2 * y) + 2 * column(2 * x, 2 * y) + column(2 * x + 1, 2 * y)) / 16);
}

function doubledAt(f, x, y) {
  const [left, right, top, bottom] = [floor(x / 2), ceil(x / 2), floor(y / 2), ceil(y / 2)];
  return (f(left, top) + f(right, top) + f(left, bottom) + f(right, bottom)) / 4;
}

function pyramidOf(f) {
  const levels = [remembered(f)];
  while (levels.length <= LEVELS) levels.push(halved(levels.at(-1)));
  return levels;
}

function localLaplacian(grey, amount) {
  const guide = pyramidOf(grey);
  const copies = Array.from({ length: SHADES }, (_, shade) =>
    pyramidOf((x, y) => {
      const away = grey(x, y) * (SHADES - 1) - shade;
      return grey(x, y) + (amount * away * exp((-away * away) / 2)) / (SHADES - 1);
    }),
  );
  const collapsedFrom = (level) => {
    if (level === LEVELS) return guide[level];
    const coarser = collapsedFrom(level + 1);
    return remembered((x, y) => {
      const band = (copy) => copy[level](x, y) - doubledAt(copy[level + 1], x, y);
      const shade = guide[level](x, y) * (SHADES - 1);
      const below = min(floor(shade), SHADES - 2);
      const share = shade - below;
      return doubledAt(coarser, x, y) + (1 - share) * band(copies[below]) + share * band(copies[below + 1]);
    });
  };
  return collapsedFrom(0);
}

test('clarity is the local Laplacian filter of the luma', async () => {
  const source = await photo(60, 40);
  const at = reader(source);
  const inside = (v, extent) => min(max(v, 0), extent - 1);
  const grey = (x, y) => luma([0, 1, 2].map((c) => at(inside(x, 60), inside(y, 40), c))) / 255;
  const filtered = localLaplacian(grey, 0.8);
  const wanted = (x, y, c) => at(x, y, c) + 255 * (filtered(x, y) - grey(x, y));
  await expectLevels(source, (chain) => chain.clarity(0.8), wanted, { worst: 0.2 });
});
