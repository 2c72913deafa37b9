// The chain's edit, as someone who knows libvips would write it. Its tables are made once, and are not timed.

import { scoped } from './peers.mjs';

/** The chain's `sharpen()` moves each value this far from the mean of its 3 x 3 block. */
const SHARPENING = 9 / 24;
const GREY_WEIGHTS = [0.213, 0.715, 0.072];

/** Calls the image's methods, and passes each new image to `keep`. */
function tracked(image, keep) {
  keep(image);
  const call =
    (name) =>
    (...args) =>
      tracked(image[name](...args.map((arg) => arg?.raw ?? arg)), keep);
  return new Proxy({}, { get: (_, name) => (name === 'raw' ? image : call(name)) });
}

function vibrant(image, amount, matrix) {
  const [red, green, blue] = [0, 1, 2].map((band) => image.extractBand(band));
  const chroma = red.maxpair(green).maxpair(blue).subtract(red.minpair(green).minpair(blue));
  const grey = image.recomb(matrix([GREY_WEIGHTS]));
  return image
    .subtract(grey)
    .multiply(chroma.linear(-amount, 1 + amount))
    .add(grey);
}

/** libvips has no 3D table. With the blue slices stacked in one image, it takes two bilinear samples. */
function graded(image, slices, size) {
  const last = size - 1;
  const position = image.linear(last, 0).clamp({ min: 0, max: last - 1e-3 });
  const blue = position.extractBand(2);
  const slice = blue.floor();
  const place = position.extractBand(0).bandjoin(position.extractBand(1).add(slice.linear(size, 0)));
  const below = slices.mapim(place, { extend: 'copy' });
  const above = slices.mapim(place.linear([1, 1], [0, size]), { extend: 'copy' });
  return above.subtract(below).multiply(blue.subtract(slice)).add(below);
}

function sharpened(image, matrix) {
  const [around, centre] = [-SHARPENING / 9, 1 + (SHARPENING * 8) / 9];
  return image.conv(
    matrix([
      [around, around, around],
      [around, centre, around],
      [around, around, around],
    ]),
  );
}

function vignetteGain(xy, [width, height], amount) {
  const offset = xy.linear([2 / width, 2 / height], [1 / width - 1, 1 / height - 1]);
  const t = offset.multiply(offset).bandmean();
  return t
    .multiply(t)
    .multiply(t.linear(2 * amount, -3 * amount))
    .linear(255, 255);
}

/** `tones` is white balance, exposure and curves in one: red, green and blue in 0..1, for each of 256 levels. */
export function vipsEdit(vips, { tones, vibrance, volume, vignette }) {
  const toneTable = vips.Image.newFromMemory(tones, 256, 1, 3, 'float');
  const slices = vips.Image.newFromMemory(volume.data, volume.size, volume.size ** 2, 3, 'float');
  return ({ data, shape }) =>
    scoped((keep) => {
      const matrix = (rows) => keep(vips.Image.newFromArray(rows));
      const source = tracked(vips.Image.newFromMemory(data, ...shape, 'uchar'), keep);
      const toned = vibrant(source.maplut(toneTable), vibrance, matrix);
      const sharp = sharpened(graded(toned, tracked(slices.copy(), keep), volume.size), matrix);
      const gain = vignetteGain(tracked(vips.Image.xyz(shape[0], shape[1]), keep), shape, vignette);
      return sharp.multiply(gain).linear(1, 0.5, { uchar: true }).raw.writeToMemory();
    });
}
