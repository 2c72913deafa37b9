// Every step, on every kind of picture. What each does to RGB bytes is tested beside this file.

import { image } from 'ambrotype/image';
import { WHITE, convert, difference, noise, paint, reader } from './helpers.js';
import { STEPS } from './steps.js';

const floats = (step, source, t = 0.7) => step(image(source), t, source).toPixels({ type: 'f32' });

/** As RGBA, with the colour multiplied by alpha. */
function shown(pixels) {
  const { width, height, channels } = pixels;
  const at = reader(pixels);
  const alpha = (x, y) => (channels % 2 === 0 ? at(x, y, channels - 1) : 1);
  const value = (x, y, c) => (c === 3 ? 1 : at(x, y, channels < 3 ? 0 : c)) * alpha(x, y);
  return paint(width, height, 4, value, 'f32');
}

async function expectAlike(step, first, second) {
  const [got, wanted] = [shown(await floats(step, first)), shown(await floats(step, second))];
  expect(difference(got, wanted).worst).toBeLessThan(0.1 / 255);
}

function rearranged(source, channels, value) {
  const at = reader(source);
  return paint(source.width, source.height, channels, (x, y, c) => value((k) => at(x, y, k), c));
}

describe.each(Object.entries(STEPS))('%s', (name, step) => {
  const [rgb, rgba] = [noise(19, 11, 3), noise(19, 11, 4)];

  test('gives the same from u8, u16 and f32, down to one pixel', async () => {
    await expectAlike(step, convert(rgb, 'u16'), rgb);
    for (const source of [rgba, noise(1, 1, 4), noise(1, 9, 4), noise(9, 1, 4)]) {
      await expectAlike(step, convert(source, 'f32'), source);
    }
  });

  test('treats grey as equal channels, and no alpha as opaque', async () => {
    const [grey, greyAndAlpha] = [noise(19, 11, 1), noise(19, 11, 2)];
    await expectAlike(
      step,
      grey,
      rearranged(grey, 3, (at) => at(0)),
    );
    await expectAlike(
      step,
      greyAndAlpha,
      rearranged(greyAndAlpha, 4, (at, c) => at(c === 3 ? 1 : 0)),
    );
    if (name !== 'ensureAlpha')
      await expectAlike(
        step,
        rgb,
        rearranged(rgb, 4, (at, c) => (c === 3 ? 255 : at(c))),
      );
  });

  if (name !== 'removeAlpha' && name !== 'apply') {
    test('lets no hidden colour show', async () => {
      const hiding = (hidden) => rearranged(rgba, 4, (at, c) => (at(3) > 100 ? at(c) : c === 3 ? 0 : hidden));
      await expectAlike(step, hiding(0), hiding(255));
    });
  }

  test('rounds once, to the type of the source', async () => {
    const source = convert(rgb, 'u16');
    const exact = await floats(step, source);
    const clipped = { ...paint(exact.width, exact.height, exact.channels, () => 0) };
    clipped.data = exact.data.map((value) => Math.min(Math.max(value, 0), 1));
    for (const [type, pixels] of Object.entries({ u8: rgb, u16: source })) {
      const got = await step(image(pixels), 0.7, pixels).toPixels();
      expect(got.type).toBe(type);
      expect(difference(got, clipped, { scale: 1 / WHITE[type] }).worst * WHITE[type]).toBeLessThan(0.55);
    }
  });

  test('compiles nothing for other values and sizes', async () => {
    await floats(step, rgb);
    const modules = await countModules(() => floats(step, noise(22, 13, 3, 5), 0.4));
    expect(modules).toBe(0);
  });
});

async function countModules(work) {
  const { Module } = WebAssembly;
  let count = 0;
  WebAssembly.Module = new Proxy(Module, {
    construct(target, args) {
      count++;
      return new target(...args);
    },
  });
  try {
    await work();
  } finally {
    WebAssembly.Module = Module;
  }
  return count;
}

test('a new list of steps is one program: its checks and its kernel', async () => {
  const chain = image(noise(9, 9, 3))
    .exposure(1)
    .resize(5)
    .hue(10)
    .sharpen()
    .flop();
  expect(await countModules(() => chain.toPixels())).toBe(2);
});
