// How a chain takes in its source: the colour space of pixels, turns to decode, and aborts.

import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { P3_AS_SRGB, P3_COLOUR, drawn } from '../codecs/files.js';
import { SIDE, pngOf } from '../codecs/structures.js';
import { expectError } from '../wrapper/helpers.js';

const AT_ONCE = 4;
const imageData = (colorSpace, colour) => ({
  data: Uint8ClampedArray.of(...colour, 255),
  width: 1,
  height: 1,
  colorSpace,
});
const settle = () => new Promise((resolve) => setTimeout(resolve, 20));

test.each([
  ['srgb', P3_COLOUR, P3_COLOUR],
  ['display-p3', P3_COLOUR, P3_AS_SRGB],
  ['display-p3', [0, 255, 0], [0, 255, 0]],
  ['srgb-linear', [0, 128, 255], [0, 188, 255]],
])('an ImageData in %s of %j is converted, as a source and as a layer', async (space, given, wanted) => {
  const input = imageData(space, given);
  for (const chain of [image(input), image(imageData('srgb', [9, 9, 9])).composite([{ input }])]) {
    expect([...(await chain.toImageData()).data]).toEqual([...wanted, 255]);
  }
});

test('an unknown colour space is refused, and so is a result into a space that the chain cannot give', async () => {
  await expectError(() => image(imageData('rec2100-pq', P3_COLOUR)).toPixels(), 'unsupported', /'rec2100-pq'/);
  const out = imageData('srgb-linear', P3_COLOUR);
  await expectError(() => image(imageData('srgb', P3_COLOUR)).toPixels({ out }), 'argument', /colorSpace of .*'out'/);
});

/** Blobs that are read only once `release` is called. */
function heldFiles() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const held = { reads: 0, release };
  held.next = () =>
    Object.assign(new Blob([pngOf([255, 255, 255])]), {
      async arrayBuffer() {
        held.reads++;
        await released;
        return Blob.prototype.arrayBuffer.call(this);
      },
    });
  return held;
}

test('only a few chains read their files at once, and layers and masks need no turn of their own', async () => {
  const files = heldFiles();
  const pixels = { data: new Uint8Array(SIDE * SIDE), width: SIDE, height: SIDE };
  const kinds = [
    () => image(files.next()).composite([{ input: image(files.next()).flip() }]),
    () => image(pixels).composite([{ input: files.next() }]),
    () => image(pixels).masked(files.next(), (chain) => chain.negate()),
    () => image(pixels).masked(image(pixels).negate(), (chain) => chain.composite([{ input: files.next() }])),
  ];
  const results = Array.from({ length: 40 }, (_, index) => kinds[index % kinds.length]().toPixels());
  expect((await image(pixels).negate().toPixels()).data[0]).toBe(255);
  await settle();
  expect(files.reads).toBe(AT_ONCE);
  files.release();
  expect((await Promise.all(results)).map(({ data }) => data[0])).toEqual(Array(40).fill(255));
});

test('an abort waits neither for a turn nor for the decoder, and no failure loses a turn', async () => {
  const files = heldFiles();
  const controller = new AbortController();
  const start = () =>
    image(files.next())
      .toBuffer({ signal: controller.signal })
      .catch(({ name }) => name);
  const outcomes = Array.from({ length: 3 * AT_ONCE }, start);
  await settle();
  controller.abort();
  expect(await Promise.all(outcomes)).toEqual(Array(3 * AT_ONCE).fill('AbortError'));
  files.release();
  const hdr = { data: new Uint8Array(4), width: 1, height: 1, colorSpace: 'rec2100-pq' };
  const underFile = image(hdr).composite([{ input: Buffer.of(1) }]);
  for (let count = 0; count < AT_ONCE; count++) {
    await expectError(() => image(Buffer.of(1)).stats(), 'format', /not an image/);
    await expectError(() => underFile.stats(), 'unsupported', /colorSpace/);
  }

  const later = heldFiles();
  const results = Array.from({ length: 2 * AT_ONCE }, () => image(later.next()).toPixels());
  await settle();
  expect([files.reads, later.reads]).toEqual([AT_ONCE, AT_ONCE]);
  later.release();
  await Promise.all(results);
});

describe('chains that come from one image', () => {
  const WIDTHS = [10, 20, 40];
  const jpegOf = (level) =>
    drawn(320, 240, (x) => [level, x / 2, 0])
      .jpeg()
      .toBuffer();
  const sourcesOf = async (chain) => Object.values((await chain.explain()).args).filter((arg) => arg.data);

  test('share the decoding that the largest needs, if they are asked for together', async () => {
    const photo = image(await jpegOf(9));
    const together = (await Promise.all(WIDTHS.map((width) => sourcesOf(photo.resize(width))))).flat();
    expect([new Set(together).size, together[0].width]).toEqual([1, 64]);
    expect((await sourcesOf(photo.resize(WIDTHS[0])))[0].width).toBe(35);
  });

  test('share it with their own layers, which may need more of it', async () => {
    const photo = image(await jpegOf(9));
    const [backdrop, layer] = await sourcesOf(photo.resize(20).composite([{ input: photo }]));
    expect([backdrop === layer, layer.width]).toEqual([true, 320]);
  });

  test('each give their own result or error, whatever becomes of the others', async () => {
    const photo = image(await jpegOf(9));
    const controller = new AbortController();
    const results = [
      photo.resize(10).toPixels({ signal: controller.signal }),
      photo.extract({ left: 1, top: 0, width: 320, height: 9 }).resize(5).toPixels(),
      photo.rotate(90).resize(30).toPixels(),
      photo.toPixels(),
    ].map((result) => result.then(({ shape }) => shape.join()).catch(({ name }) => name));
    await new Promise(setImmediate);
    controller.abort();
    expect(await Promise.all(results)).toEqual(['AbortError', 'AmbrotypeError', '30,40,3', '320,240,3']);
  });

  test('read the file afresh when they are asked for later', async () => {
    const files = [await jpegOf(0), await jpegOf(200)];
    const blob = Object.assign(new Blob(), { arrayBuffer: async () => Uint8Array.from(files.shift()).buffer });
    const red = async (chain) => Math.round((await chain.stats()).channels[0].mean / 100);
    const photo = image(blob);
    const first = red(photo);
    await new Promise(setImmediate);
    expect(await Promise.all([first, red(photo), red(photo.flip())])).toEqual([0, 2, 2]);
  });

  test('go ahead of others, so that memory holds only a few files in any order of asking', async () => {
    const file = await jpegOf(9);
    let [held, mostHeld] = [0, 0];
    const arrayBuffer = async () => {
      mostHeld = Math.max(mostHeld, ++held);
      return Uint8Array.from(file).buffer;
    };
    const photos = Array.from({ length: 5 * AT_ONCE }, () => image(Object.assign(new Blob(), { arrayBuffer })));
    const byWidth = WIDTHS.map((width) => photos.map((photo) => photo.resize(width).toPixels()));
    await Promise.all(photos.map((_, index) => Promise.all(byWidth.map((all) => all[index])).then(() => held--)));
    expect(held).toBe(0);
    expect(mostHeld).toBeLessThanOrEqual(2 * AT_ONCE);
  });
});

test("a job frees its own pixels, but none that a caller holds, and never the caller's file", async () => {
  const file = await drawn(400, 300, (x, y) => [x % 256, y % 256, 7])
    .png()
    .toBuffer();
  const photo = image(file);
  const [{ args }, pixels, written] = await Promise.all([photo.explain(), photo.toPixels(), photo.toBuffer()]);
  await photo.toBuffer();
  for (const { data } of [Object.values(args)[0], pixels, await image(written).toPixels()]) {
    expect(Buffer.from(data).equals(await sharp(file).raw().toBuffer())).toBe(true);
  }
  await image(pixels).toBuffer();
  expect(pixels.data.length).toBe(400 * 300 * 3);
});

test('a chain sees the alpha that an earlier run is still writing', async () => {
  const picture = { data: new Uint8Array(4 * 8 * 8).fill(255), width: 8, height: 8 };
  const fade = await compile('output out: u8[8, 8, 4]\nout(x, y, c) = 100', { offload: 'always' });
  const [, blurred] = await Promise.all([fade.run({ out: picture }), image(picture).blur(1).toPixels()]);
  expect([...new Set(blurred.data)]).toEqual([100]);
});

test('flattening an opaque picture costs no blend, and one faint pixel brings it back', async () => {
  const picture = { data: new Uint8Array(4 * 4 * 4).fill(255), width: 4, height: 4 };
  const flattened = image(picture).flatten({ background: '#000' });
  expect((await flattened.explain()).source).not.toContain('blend');
  picture.data[picture.data.length - 1] = 51;
  expect([...(await flattened.toPixels()).data.subarray(-6)]).toEqual([255, 255, 255, 51, 51, 51]);
});
