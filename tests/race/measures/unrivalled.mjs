import { image } from 'ambrotype/image';
import { race } from '../clock.mjs';
import { loadTile } from '../files.mjs';
import { TWELVE_MEGAPIXELS, photo } from '../jobs.mjs';
import { ms, orVoid } from '../table.mjs';
import { CURVE, volumeOfSize } from './chain.mjs';

const SIZES = { 0.05: [256, 192], 1: [1152, 864], 12: TWELVE_MEGAPIXELS };
const VOLUME = volumeOfSize(33);
const EMBOSS = `def step(src, w, h) = {
  embossed(x, y, c) = src(x, y, c) + src(x + 1, y + 1, c) - src(x - 1, y - 1, c)
  embossed
}`;

/** Each takes a chain, and the same picture in grey. */
const STEPS = {
  exposure: (chain) => chain.exposure(0.5),
  whiteBalance: (chain) => chain.whiteBalance({ temperature: 0.2, tint: 0.05 }),
  brightness: (chain) => chain.brightness(1.2),
  contrast: (chain) => chain.contrast(1.2),
  levels: (chain) => chain.levels({ black: 10, white: 240, gamma: 1.2 }),
  curves: (chain) => chain.curves(CURVE),
  highlights: (chain) => chain.highlights(-0.5),
  shadows: (chain) => chain.shadows(0.5),
  clarity: (chain) => chain.clarity(0.5),
  equalize: (chain) => chain.equalize(),
  saturation: (chain) => chain.saturation(1.3),
  vibrance: (chain) => chain.vibrance(0.3),
  hue: (chain) => chain.hue(30),
  lut: (chain) => chain.lut({ volume: VOLUME }),
  trilinear: (chain) => chain.lut({ volume: VOLUME }, { interpolation: 'trilinear' }),
  vignette: (chain) => chain.vignette(),
  grain: (chain) => chain.grain(),
  bilateral: (chain) => chain.bilateral(),
  bilateral4: (chain) => chain.bilateral({ sigmaSpace: 4 }),
  bilateral8: (chain) => chain.bilateral({ sigmaSpace: 8 }),
  bilateral20: (chain) => chain.bilateral({ sigmaSpace: 20 }),
  denoise: (chain) => chain.denoise(),
  erode: (chain) => chain.erode(),
  dilate20: (chain) => chain.dilate(20),
  masked: (chain, grey) => chain.masked(grey, (inside) => inside.exposure(0.5)),
  apply: (chain) => chain.apply(EMBOSS),
};

export const NAMES = Object.keys(STEPS);

function picturesOf(tile, [width, height]) {
  const [rgb, rgba] = [3, 4].map((channels) => photo(tile, [width, height], channels).data);
  const grey = new Uint8Array(width * height);
  for (let pixel = 0; pixel < grey.length; pixel++) {
    grey[pixel] = rgb[3 * pixel + 1];
    rgba[4 * pixel + 3] = 255 - ((pixel % width) >> 5);
  }
  const deep = new Uint16Array(rgb).map((level) => 257 * level);
  const picture = (data) => ({ data, width, height, channels: data.length / grey.length });
  return { grey: picture(grey), RGB: picture(rgb), RGBA: picture(rgba), u16: picture(deep) };
}

async function timeStep(step, picturesBySize) {
  const row = {};
  for (const [size, pictures] of picturesBySize) {
    const runs = Object.values(pictures).map((picture) => () => step(image(picture), pictures.grey).toPixels());
    const { best, busy } = await race(runs, 100);
    for (const [index, kind] of Object.keys(pictures).entries()) row[`${size} ${kind}`] = best[index];
    row.busy ||= busy;
  }
  return row;
}

export async function measure({ kernels }) {
  const tile = await loadTile();
  const picturesBySize = Object.entries(SIZES)
    .sort(([a], [b]) => a - b)
    .map(([size, extents]) => [size, picturesOf(tile, extents)]);
  const rows = {};
  for (const name of kernels) rows[name] = await orVoid(timeStep(STEPS[name], picturesBySize));
  const keys = picturesBySize.flatMap(([size, pictures]) => Object.keys(pictures).map((kind) => `${size} ${kind}`));
  const columns = Object.fromEntries(keys.map((key) => [key, [key, ms]]));
  const title = 'Steps that sharp lacks: ms from typed array to typed array, default threads, by megapixels and kind.';
  return { title, columns, rows, notes: ['u16 is RGB. A number in a name is a sigma or a radius.'] };
}
