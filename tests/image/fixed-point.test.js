// The forms that a result in bytes takes, beside those in floats.

import { image } from 'ambrotype/image';
import { seededRandom } from '../wrapper/helpers.js';
import { difference, expectLevels, noise, paint, photo, reader, toSrgb } from './helpers.js';

const { exp, max, min, round } = Math;
const [WIDTH, HEIGHT] = [75, 46];

const sized =
  (share, options) =>
  (chain, { width, height }) =>
    chain.resize(max(round(width * share), 1), max(round(height * share), 1), { fit: 'fill', ...options });
const filter = (width, height, weight, options) => (chain) =>
  chain.convolve({ width, height, kernel: Array.from({ length: width * height }, (_, k) => weight(k)), ...options });

/** For each def of the standard library, edits that take it. */
const FORMS = {
  shrink_light_bytes: [0.97, 0.8, 0.5, 0.27].map((share) => sized(share)),
  shrink_bytes: [0.9, 0.5, 0.27].map((share) => sized(share, { linear: false })),
  shrink_light_far_bytes: [0.24, 0.1, 0.03].map((share) => sized(share)),
  shrink_far_bytes: [0.24, 0.1, 0.03].map((share) => sized(share, { linear: false })),
  enlarge_bytes: [sized(1.1), sized(2.6)],
  gaussian_bytes: [0, 0.6, 1, 2.99].flatMap((sigma) => [true, false].map((linear) => (c) => c.blur(sigma, { linear }))),
  medium_gaussian_bytes: [3, 4.49].flatMap((sigma) => [true, false].map((linear) => (c) => c.blur(sigma, { linear }))),
  sharpen_bytes: [0.3, 1, 100].map((amount) => (chain) => chain.sharpen({ amount })),
  sharpen_sixteenths: [0.97, 0.5, 0.27].flatMap((share) =>
    [1, 1.5].map((amount) => (chain, source) => sized(share)(chain, source).flop().sharpen({ amount })),
  ),
  convolve_bytes: [filter(7, 7, (k) => 1 + (k % 5)), filter(4, 3, (k) => (k % 3) - 1, { offset: 100, scale: 0.5 })],
  warp_bytes: [(chain) => chain.rotate(7), (chain) => chain.affine([1, 0.2, 0.1, 0.9], { background: '#808080' })],
  tint_bytes: ['#ff8800', 'blue', 'green'].map((colour) => (chain) => chain.tint(colour)),
  negate_bytes: [(chain) => chain.negate()],
};

/** White specks on near black, where a unit of light is worth most. */
function specks(channels) {
  const random = seededRandom(5);
  return paint(WIDTH, HEIGHT, channels, () => (random(25) === 0 ? 255 : random(4)));
}

function withAlpha(source, alphaAt) {
  const at = reader(source);
  return paint(source.width, source.height, 4, (x, y, c) => (c === 3 ? alphaAt(x, y) : at(x, y, c)));
}

async function worstError(chain) {
  const exact = await chain.toPixels({ type: 'f32' });
  const { width, height, channels } = exact;
  const levels = { width, height, channels, data: exact.data.map((value) => 255 * min(max(value, 0), 1)) };
  return difference(await chain.toPixels(), levels).worst;
}

const sourceOf = async (chain, options) => (await chain.explain(options)).source;

describe.each(Object.entries(FORMS))('%s', (def, edits) => {
  test('makes bytes, and only those', async () => {
    const source = noise(WIDTH, HEIGHT, 3);
    for (const edit of edits) expect(await sourceOf(edit(image(source), source).flip())).toContain(`${def}(`);
    expect(await sourceOf(edits[0](image(source), source), { type: 'u16' })).not.toContain(`${def}(`);
  });

  test('is within a level of floats', async () => {
    const sources = [noise(WIDTH, HEIGHT, 3), specks(3), await photo(WIDTH, HEIGHT), noise(2, 3, 3), noise(1, 1, 3)];
    for (const edit of edits) {
      for (const source of sources) expect(await worstError(edit(image(source), source))).toBeLessThanOrEqual(1);
    }
    expect(await worstError(edits[0](image(specks(1)), specks(1)))).toBeLessThanOrEqual(1);
  });

  test('is not what a later step goes on from', async () => {
    const dark = paint(WIDTH, HEIGHT, 3, (x, y, c) => (x + y + c) % 7);
    expect(await worstError(edits[0](image(dark), dark).linear(30))).toBeLessThan(0.55);
  });

  test('serves an opaque RGBA picture too', async () => {
    const rgb = noise(WIDTH, HEIGHT, 3);
    const chain = edits[0](image(withAlpha(rgb, () => 255)), rgb);
    expect(await sourceOf(chain)).toContain(`${def}(`);
    const wanted = withAlpha(await edits[0](image(rgb), rgb).toPixels(), () => 255);
    expect(difference(await chain.toPixels(), wanted).worst).toBe(0);
  });
});

const AVERAGES = Object.keys(FORMS).filter((def) => /shrink|enlarge|gaussian|sharpen/.test(def));

test.each(AVERAGES)('%s keeps every flat colour', async (def) => {
  for (const edit of FORMS[def]) {
    for (let level = 0; level < 256; level += 3) {
      const colour = (_x, _y, c) => min(level + c, 255);
      const source = paint(21, 17, 3, colour);
      const got = await edit(image(source), source).toPixels();
      expect(difference(got, paint(got.width, got.height, 3, colour)).worst).toBe(0);
    }
  }
});

test.each([1, 2.99, 3, 4.49])('a blur of %d is within a level of the whole bell, at lines and edges', async (sigma) => {
  const isWhite = (x) => x === 15 || x === 40 || x > 60;
  const offsets = Array.from({ length: 61 }, (_, index) => index - 30);
  const total = (taken) => taken.reduce((sum, offset) => sum + exp(-(offset ** 2) / (2 * sigma ** 2)), 0);
  const exact = (x) => 255 * toSrgb(total(offsets.filter((offset) => isWhite(x + offset))) / total(offsets));
  const source = paint(WIDTH, 1, 1, (x) => (isWhite(x) ? 255 : 0));
  await expectLevels(source, (chain) => chain.blur(sigma), exact, { worst: 1 });
});

test('a strong sharpening after a shrink is made in floats', async () => {
  const chain = image(specks(3)).resize(40).sharpen({ amount: 20 });
  expect(await sourceOf(chain)).not.toContain('sixteenths(');
  expect(await worstError(chain)).toBeLessThan(0.55);
});

test('a kernel whose weights would lose too much is taken in floats', async () => {
  const chain = filter(9, 9, (k) => (k === 40 ? 900 : k === 41 ? -900 : 0.0124), { scale: 1 })(image(specks(3)));
  expect(await sourceOf(chain)).not.toContain('convolve_bytes(');
  expect(await worstError(chain)).toBeLessThan(0.55);
});

test('one pixel that is not opaque is found, wherever it lies', async () => {
  const rgb = noise(7, 3, 3);
  for (let index = 0; index < 21; index++) {
    const source = withAlpha(rgb, (x, y) => (x + 7 * y === index ? 254 : 255));
    expect((await image(source).blur(0).toPixels()).data[4 * index + 3]).toBe(254);
  }
});

test('a view is opaque if its own pixels are', async () => {
  const whole = await image(withAlpha(noise(9, 9, 3), (x) => (x === 0 ? 0 : 255))).toPixels();
  expect(await sourceOf(image(whole.crop(1, 1, 8, 7)).blur(1))).toContain('gaussian_bytes(');
  expect(await sourceOf(image(whole.crop(0, 1, 8, 7)).blur(1))).not.toContain('gaussian_bytes(');
});

test.each([3, 4])('outside its layers, a picture of %d channels is copied', async (channels) => {
  const source = noise(40, 30, channels);
  const layers = [
    { input: noise(9, 5, 4, 2), left: -3, top: 4 },
    { input: noise(6, 8, 4, 3), left: 20, top: 25, blend: 'multiply' },
  ];
  const chain = image(source).composite(layers);
  expect(await sourceOf(chain)).toContain('patched(');
  const everywhere = image(source).linear(1, 0).composite(layers);
  expect(await sourceOf(everywhere)).not.toContain('patched(');
  expect(difference(await chain.toPixels(), await everywhere.toPixels()).worst).toBe(0);
});
