// The chain in Chromium, against that browser's own blend modes and filters.

import { withPage } from '../browser/chromium.js';

const MODES = `multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light difference exclusion
  hue saturation color luminosity xor`.split(/\s+/);
const BLENDS = {
  ...Object.fromEntries(MODES.map((mode) => [mode, mode])),
  ...Object.fromEntries(
    ['over', 'in', 'out', 'atop'].flatMap((name) => [
      [name, `source-${name}`],
      [`dest-${name}`, `destination-${name}`],
    ]),
  ),
  source: 'copy',
  add: 'lighter',
};
const FILTERS = [
  ['brightness', 1.4, 'brightness(1.4)'],
  ['contrast', 1.6, 'contrast(1.6)'],
  ['saturation', 1.8, 'saturate(1.8)'],
  ['saturation', 0, 'saturate(0)'],
  ['hue', -70, 'hue-rotate(-70deg)'],
];

async function compare({ blends, filters }) {
  const { image } = await import('/dist/image/index.js');
  const SIDE = 48;
  const newContext = () => new OffscreenCanvas(SIDE, SIDE).getContext('2d', { willReadFrequently: true });
  const read = (context) => context.getImageData(0, 0, SIDE, SIDE);
  // These alphas and levels are multiples of 51 and 5, which a canvas can premultiply without loss.
  const paint = (seed, alphas) => {
    const random = (count) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
    const value = (_, index) => (index % 4 === 3 ? alphas[random(alphas.length)] : 5 * random(52));
    const context = newContext();
    context.putImageData(new ImageData(Uint8ClampedArray.from({ length: 4 * SIDE * SIDE }, value), SIDE), 0, 0);
    return context;
  };
  const worst = ({ data: ours }, { data: theirs }) => {
    const shown = (data, index) => (index % 4 === 3 ? data[index] : (data[index] * data[index | 3]) / 255);
    return ours.reduce((most, _, index) => Math.max(most, Math.abs(shown(ours, index) - shown(theirs, index))), 0);
  };

  const found = {};
  for (const [blend, operation] of Object.entries(blends)) {
    const [under, over] = [paint(1, [0, 102, 204, 255, 255]), paint(2, [0, 51, 153, 255, 255])];
    const ours = await image(read(under))
      .composite([{ input: read(over), left: 5, top: -3, blend }])
      .toImageData();
    under.globalCompositeOperation = operation;
    under.drawImage(over.canvas, 5, -3);
    found[blend] = worst(ours, read(under));
  }
  for (const [step, value, filter] of filters) {
    const [source, target] = [paint(3, [255]), newContext()];
    target.filter = filter;
    target.drawImage(source.canvas, 0, 0);
    found[filter] = worst(await image(source.canvas)[step](value).toImageData(), read(target));
  }
  const blob = await image(paint(4, [255]).canvas)
    .flip()
    .toBlob({ format: 'png' });
  found.png = worst(await image(blob).flip().toImageData(), read(paint(4, [255])));
  return found;
}

let found;
beforeAll(async () => {
  found = await withPage({}, (page) => page.evaluate(compare, { blends: BLENDS, filters: FILTERS }));
});

// A canvas rounds each product to a byte, and some modes then double it.
test.each(Object.keys(BLENDS))('the blend %s is as on a canvas', (blend) => {
  expect(found[blend]).toBeLessThan(3);
});

test.each(FILTERS)('%s(%d) is as in CSS', (step, value, filter) => {
  expect(found[filter]).toBeLessThanOrEqual(1);
});

test('a canvas goes to a Blob and back', () => {
  expect(found.png).toBe(0);
});
