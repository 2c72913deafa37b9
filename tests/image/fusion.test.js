import { image } from 'ambrotype/image';
import { seededRandom } from '../wrapper/helpers.js';
import { convert, cubeOf, difference, noise } from './helpers.js';
import { STEPS } from './steps.js';

// These jump where a value crosses a level, so a last bit can change a pixel.
const JUMPY = ['threshold', 'equalize', 'normalise', 'clarity', 'wideBilateral'];
const NAMES = Object.keys(STEPS).filter((name) => !JUMPY.includes(name));
const SEEDS = Array.from({ length: Number(process.env.CHAINS ?? 12) }, (_, index) => index + 1);

test.each(SEEDS)('random chain %d gives what its steps give one at a time', async (seed) => {
  const random = seededRandom(seed * 7919);
  const source = convert(noise(1 + random(40), 1 + random(40), 1 + random(4), seed), ['u8', 'u16', 'f32'][random(3)]);
  const names = Array.from({ length: 5 }, () => NAMES[random(NAMES.length)]);
  let [fused, pixels] = [image(source), source];
  for (const name of names) {
    fused = STEPS[name](fused, 0.6, pixels);
    pixels = await STEPS[name](image(pixels), 0.6, pixels).toPixels({ type: 'f32' });
  }
  const { mean } = difference(await fused.toPixels({ type: 'f32' }), pixels);
  expect({ names, isNear: mean < 1e-4 }).toEqual({ names, isNear: true });
});

test('an edit keeps no whole picture between its steps', async () => {
  const curve = [
    [0, 0],
    [64, 50],
    [255, 255],
  ];
  const { schedule } = await image(noise(64, 64, 4))
    .whiteBalance({ temperature: 0.2 })
    .exposure(0.3)
    .curves(curve)
    .vibrance(0.3)
    .lut(cubeOf(3, (rgb) => rgb))
    .sharpen()
    .vignette(0.4)
    .explain();
  const whole = schedule.split('\n').filter((line) => line.includes('compute_root'));
  expect(whole.filter((line) => !/^(curve|to_linear|white_balance|exposure|to_srgb)_/.test(line))).toEqual([]);
});

test('neighbouring steps in linear light share one round trip', async () => {
  const { source } = await image(noise(8, 8, 3))
    .exposure(1)
    .blur(2)
    .resize(4)
    .explain({ type: 'f32' });
  expect(source.match(/to_(linear|srgb)\(/g)).toEqual(['to_linear(', 'to_srgb(']);
});

test('tables can be indexed by what comes out of a resize and a pyramid', async () => {
  const resized = image(noise(40, 30, 3))
    .resize(20)
    .clarity(0.5);
  const finish = (chain) =>
    chain
      .lut(cubeOf(2, ([r, g, b]) => [b, g, r]))
      .normalise()
      .clarity(-0.2)
      .toPixels({ type: 'f32' });
  const apart = await finish(image(await resized.toPixels({ type: 'f32' })));
  expect(difference(await finish(resized), apart).mean).toBeLessThan(1e-4);
});
