import { image } from 'ambrotype/image';
import { race } from '../clock.mjs';
import { loadTile } from '../files.mjs';
import { TWELVE_MEGAPIXELS, difference, photo } from '../jobs.mjs';
import { usage, watchForMemory } from '../memory.mjs';
import { loadVips, scoped } from '../peers.mjs';
import { withResident } from '../resident.mjs';
import { installPeers } from '../setup.mjs';
import { ms, orVoid, plain, times } from '../table.mjs';
import { vipsEdit } from '../vips-edit.mjs';

const THUMBNAIL_WIDTH = 800;
/** In levels, on average. */
const MOST_ERROR = 1.5;

/** A colour table that is not linear and mixes the channels. */
export function volumeOfSize(size) {
  const data = Float32Array.from({ length: 3 * size ** 3 }, (_, index) => {
    const rgb = [3, 3 * size, 3 * size * size].map((step) => (Math.floor(index / step) % size) / (size - 1));
    const c = index % 3;
    return 0.8 * rgb[c] ** (0.8 + 0.2 * c) + 0.2 * rgb[(c + 1) % 3] * rgb[(c + 2) % 3];
  });
  return { size, data, min: [0, 0, 0], max: [1, 1, 1] };
}

const LOOK = { vibrance: 0.3, volume: volumeOfSize(33), vignette: 0.4 };
export const CURVE = [
  [0, 0],
  [64, 54],
  [192, 204],
  [255, 255],
];

const toned = (src) => image(src).whiteBalance({ temperature: 0.2, tint: 0.05 }).exposure(0.3).curves(CURVE);
const edited = (src) =>
  toned(src).vibrance(LOOK.vibrance).lut({ volume: LOOK.volume }).sharpen().vignette(LOOK.vignette);

/** `ours` and `alsoOurs` give a `PixelBuffer`, and each rival gives an array that must be close to that of `ours`. */
async function contest(ours, rivals, alsoOurs = {}) {
  const expected = await ours();
  const row = {};
  for (const [name, run] of Object.entries(rivals)) {
    const { mean } = difference(await run(), expected);
    if (!(mean <= MOST_ERROR)) throw new Error(`${name} is off by ${mean.toPrecision(2)} on average`);
    row[`${name} error`] = mean;
  }
  const runs = { ambrotype: ours, ...alsoOurs, ...rivals };
  const { best } = await race(Object.values(runs), 3000);
  for (const [index, name] of Object.keys(runs).entries()) {
    Object.assign(row, { [name]: best[index], [`${name} ratio`]: best[index] / best[0] });
  }
  return row;
}

async function raceEdit(vips, src) {
  const levels = { data: Uint8Array.from({ length: 3 * 256 }, (_, index) => index / 3), width: 256, height: 1 };
  const { data: tones } = await toned(levels).toPixels({ type: 'f32' });
  const rival = vipsEdit(vips, { ...LOOK, tones });
  return contest(() => edited(src).toPixels(), { 'wasm-vips': () => rival(src) });
}

/** Both weight colour by alpha. */
function raceThumbnail(vips, src) {
  const [width, height, channels] = src.shape;
  const ours = (linear) => () => image(src).resize({ width: THUMBNAIL_WIDTH, linear }).toPixels();
  const rivals = {
    'wasm-vips': () =>
      scoped((keep) => {
        const bands = keep(vips.Image.newFromMemory(src.data, width, height, channels, 'uchar'));
        return keep(keep(bands.copy({ interpretation: 'srgb' })).thumbnailImage(THUMBNAIL_WIDTH)).writeToMemory();
      }),
  };
  return contest(ours(false), rivals, { linear: ours(undefined) });
}

function scratchOfEdit(src, memory) {
  return withResident({ args: { src }, type: 'u8', shape: src.shape }, async (own) => {
    const before = usage(memory()).size;
    await edited(own.src).toPixels({ out: own.out });
    return usage(memory()).size - before;
  });
}

export async function measure() {
  await installPeers();
  const tile = await loadTile();
  const [rgb, rgba] = [3, 4].map((channels) => photo(tile, TWELVE_MEGAPIXELS, channels));
  for (let pixel = 0; pixel < rgba.data.length / 4; pixel++)
    rgba.data[4 * pixel + 3] = 255 - ((pixel % rgba.shape[0]) >> 5);
  const scratch = await scratchOfEdit(rgb, watchForMemory());

  const vips = await loadVips();
  const rows = {
    'edit, RGB': await orVoid(raceEdit(vips, rgb)),
    'thumbnail, RGB': await orVoid(raceThumbnail(vips, rgb)),
    'thumbnail, RGBA': await orVoid(raceThumbnail(vips, rgba)),
  };
  const columns = {
    ambrotype: ['ambrotype', ms],
    linear: ['in linear light', ms],
    'linear ratio': ['', times],
    'wasm-vips': ['wasm-vips', ms],
    'wasm-vips ratio': ['', times],
    'wasm-vips error': ['off by', (error) => error.toFixed(2)],
  };
  const notes = [
    "Thumbnails are with `linear: false`, but for 'in linear light', which is the default. 'off by' is in levels, on average.",
    `The edit grew the memory by ${plain(scratch / 1e6)} MB. One plane of floats would take 48.`,
  ];
  const title =
    'The chain on 12 MP: ms from typed array to typed array, default threads, and times slower than Ambrotype.';
  return { title, columns, rows, notes };
}
