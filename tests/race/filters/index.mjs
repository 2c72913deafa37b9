// Filters that stop or repeat, each as a program with no schedule and as the usual algorithm in plain JavaScript.

import { readFileSync } from 'node:fs';
import { canny, distanceTransform, floodSelect } from './areas.mjs';
import { dither, ditherToPalette, inPalette, kmeansPalette } from './colours.mjs';
import { marchRays } from './rays.mjs';
import { clahe, guided, inpaint } from './windows.mjs';

const calling = (modules, call, { from = 1, to = 1, type = 'u8', before = '' } = {}) => `
  ${modules.map((module) => `import "${module}"`).join('; ')}
  input src: u8[w, h, ${from}]; output out: ${type}[w, h, ${to}]
  ${before}
  let result = ${call}
  out(x, y, c) = result(x, y, c)`;

const flooding = (tolerance) => ({
  source: calling(['flood'], 'flood_select(src, w, h, 3, 0, 0, tolerance)', {
    from: 3,
    before: `param tolerance: u8 = ${tolerance}`,
  }),
  args: ({ rgb }) => ({ src: rgb }),
  plain: ({ rgb }) => floodSelect(rgb, 0, 0, tolerance),
});

const WITH_PALETTE = { from: 3, to: 3, before: 'param count: i32 = 16 in 1..=256' };
const PALETTE = 'kmeans_palette(src, w, h, count, 16)';

/** From an RGB picture, the others that the filters take. */
export function picturesFrom({ data, width, height }) {
  const plane = (at) => ({
    data: new Uint8Array(width * height).map((_, k) => at(k % width, Math.floor(k / width), data[3 * k + 1])),
    width,
    height,
    channels: 1,
  });
  return {
    rgb: { data, width, height, channels: 3 },
    grey: plane((x, y, green) => green),
    marks: plane((x, y, green) => Number(green > 235)),
    holes: plane((x, y) => Number(((x % 200) - 30) ** 2 + ((y % 200) - 30) ** 2 < 625 || (x + 2 * y) % 300 > 285)),
  };
}

/** `args` and `plain` take those pictures. The results may differ by `within` at most, and by `mean` on average. */
export const FILTERS = {
  canny: {
    source: calling(['canny'], 'canny(src, w, h, low, high)', { before: 'param low: u16 = 50; param high: u16 = 150' }),
    args: ({ grey }) => ({ src: grey }),
    plain: ({ grey }) => canny(grey, 50, 150),
  },
  distance: {
    source: calling(['distance'], 'distance_transform(src, w, h)', { type: 'f32' }),
    args: ({ marks }) => ({ src: marks }),
    plain: ({ marks }) => distanceTransform(marks),
    within: 0.004,
  },
  flood: flooding(150),
  flood_wide: flooding(190),
  guided: {
    source: calling(['guided', 'pixels'], 'scaled(guided(floats, floats, w, h, radius, 20 / 255), 255)', {
      before: 'param radius: i32 = 8 in 0..=64; let floats = scaled(src, 1 / 255)',
    }),
    args: ({ grey }) => ({ src: grey }),
    plain: ({ grey }) => guided(grey, 8, 20),
    within: 1,
    mean: 0.02,
  },
  clahe: {
    source: calling(['clahe'], 'clahe(src, w, h, side, side, 3)', { before: 'param side: u8 = 25 in 1..=255' }),
    args: ({ grey }) => ({ src: grey }),
    plain: ({ grey }) => clahe(grey, 25, 25, 3),
  },
  inpaint: {
    source: calling(['inpaint'], 'inpaint(src, mask, w, h)', {
      before: 'input mask: u8[w, h, 1]',
    }),
    args: ({ grey, holes }) => ({ src: grey, mask: holes }),
    plain: ({ grey, holes }) => inpaint(grey, holes),
    within: 1,
    mean: 0.01,
  },
  palette: {
    source: calling(['palette'], `in_palette(src, ${PALETTE}, count)`, WITH_PALETTE),
    args: ({ rgb }) => ({ src: rgb }),
    plain: ({ rgb }) => inPalette(rgb, kmeansPalette(rgb, 16, 16)),
  },
  dither: {
    source: calling(['dither'], 'dither(src, w, h, levels)', { before: 'param levels: i32 = 2 in 2..=256' }),
    args: ({ grey }) => ({ src: grey }),
    plain: ({ grey }) => dither(grey, 2),
  },
  palette_dither: {
    source: calling(['dither', 'palette'], `dither_to_palette(src, w, h, ${PALETTE}, count)`, WITH_PALETTE),
    args: ({ rgb }) => ({ src: rgb }),
    plain: ({ rgb }) => ditherToPalette(rgb, kmeansPalette(rgb, 16, 16)),
  },
  ray_marcher: {
    source: readFileSync(new URL('../../../examples/ray_marcher.ambro', import.meta.url), 'utf8'),
    args: ({ rgb: { width, height } }) => ({ width, height }),
    plain: ({ rgb }) => marchRays(rgb.width, rgb.height),
    // A ray that grazes a surface may hit it in f32, and miss it in f64.
    within: 255,
    mean: 0.02,
  },
};

/** Throws unless the results agree. */
export function checkAgreement({ within = 0, mean = within }, ours, theirs) {
  let [worst, total] = [0, 0];
  for (let at = 0; at < theirs.length; at++) {
    worst = Math.max(worst, Math.abs(ours[at] - theirs[at]));
    total += Math.abs(ours[at] - theirs[at]);
  }
  if (ours.length === theirs.length && worst <= within && total / theirs.length <= mean) return;
  throw new Error(`the results differ by up to ${worst}, and by ${total / theirs.length} on average`);
}
