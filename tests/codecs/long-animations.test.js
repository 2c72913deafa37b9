// A long animation is decoded in pieces, which must give what sharp makes of the whole.

import sharp from 'sharp';
import { open } from '../../dist/codecs/index.js';
import { seededRandom } from '../wrapper/helpers.js';
import { concat } from './structures.js';

const [WIDTH, HEIGHT, COUNT] = [640, 480, 30];
const little = (size, ...values) =>
  values.flatMap((value) => [0, 8, 16, 24].slice(0, size).map((bits) => (value >> bits) & 255));

/** Large, and near one another, so that each shows what the others have left. The first covers the canvas. */
function areaOf(random, index) {
  if (index === 0) return [0, 0, WIDTH, HEIGHT];
  return [2 * random(40), 2 * random(40), 40 + random(100), 40 + random(100)];
}

/** With codes of 8 bits, and a fresh table before they would grow, LZW is the indices themselves. */
function gifData(length, indexAt) {
  const [CLEAR, END, RUN] = [128, 129, 100];
  const blocks = [];
  for (let at = 0; at < length; at += RUN) {
    const indices = Uint8Array.from({ length: Math.min(RUN, length - at) }, (_, offset) => indexAt(at + offset));
    blocks.push(Buffer.of(indices.length + 1, CLEAR), indices);
  }
  return concat([7], Buffer.concat(blocks), [1, END, 0]);
}

function gifOf(random, { hasAlpha, disposals }) {
  const palette = Array.from({ length: 3 * 128 }, () => random(256));
  const frames = Array.from({ length: COUNT }, (_, index) => {
    const area = areaOf(random, index);
    const flags = (disposals[random(disposals.length)] << 2) | Number(hasAlpha && index > 0 && random(4) > 0);
    const data = gifData(area[2] * area[3], (at) => (at % 3) * (index + 1));
    return concat([0x21, 0xf9, 4, flags, ...little(2, index), 0, 0, 0x2c, ...little(2, ...area), 0], data);
  });
  return concat('GIF89a', [...little(2, WIDTH, HEIGHT), 0x86, 5, 0], palette, ...frames, [0x3b]);
}

const riff = (name, content) => concat(name, little(4, content.length), content, Buffer.alloc(content.length % 2));

async function webpOf(random, { alphas, flags }) {
  const frames = [];
  for (let index = 0; index < COUNT; index++) {
    const [left, top, width, height] = areaOf(random, index);
    const alpha = index > 0 ? alphas[random(alphas.length)] : 1;
    const background = { r: random(256), g: random(256), b: random(256), alpha };
    const still = await sharp({ create: { width, height, channels: 4, background } })
      .webp({ lossless: true, effort: 0 })
      .toBuffer();
    const place = little(3, left / 2, top / 2, width - 1, height - 1, 10 * index);
    frames.push(riff('ANMF', concat(place, [flags[random(flags.length)]], still.subarray(12))));
  }
  const extension = riff('VP8X', concat([0x12, 0, 0, 0], little(3, WIDTH - 1, HEIGHT - 1)));
  return riff('RIFF', concat('WEBP', extension, riff('ANIM', Buffer.alloc(6)), ...frames));
}

function worstVisibleError(ours, theirs) {
  if (Buffer.compare(ours, theirs) === 0) return 0;
  let worst = 0;
  // All that differs between frames lies in the top rows.
  for (let at = 0; at < 4 * WIDTH * 220; at++) {
    const error = (ours[at] - theirs[at]) * (at % 4 === 3 ? 1 : theirs[at | 3] / 255);
    if (error > worst || -error > worst) worst = error < 0 ? -error : error;
  }
  return worst;
}

test.each([
  ['a GIF with every disposal', gifOf, { hasAlpha: true, disposals: [0, 1, 2, 3] }, false, 0],
  ['a GIF of changes', gifOf, { hasAlpha: true, disposals: [1] }, true, 0],
  ['a GIF without transparency', gifOf, { hasAlpha: false, disposals: [1, 2, 3] }, false, 0],
  ['a WebP with every disposal', webpOf, { alphas: [0, 1], flags: [0, 1, 2, 3] }, false, 0],
  ['a WebP of changes', webpOf, { alphas: [0, 1], flags: [0] }, true, 0],
  // libvips rounds each frame that it blends down.
  ['a WebP of veils', webpOf, { alphas: [0.3, 0.8, 1], flags: [0, 0, 0, 1, 2] }, false, 4],
])('%s', async (_, make, kind, staysOpaque, mostError) => {
  const file = await make(seededRandom(7), kind);
  const whole = await sharp(file, { animated: true }).ensureAlpha().raw().toBuffer();
  const { frames } = await open(file);
  expect(frames).toMatchObject({ count: COUNT, areKept: false, staysOpaque });
  const [errors, delays] = [[], []];
  for await (const { pixels, delay } of frames.read()) {
    const { length } = pixels.data;
    errors.push(worstVisibleError(pixels.data, whole.subarray(errors.length * length, (errors.length + 1) * length)));
    delays.push(delay);
  }
  expect(Math.max(...errors)).toBeLessThanOrEqual(mostError);
  expect(delays).toEqual((await sharp(file).metadata()).delay);
});
