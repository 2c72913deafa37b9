import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { animatedPng, animation } from '../codecs/files.js';
import { expectError, inOwnProcess } from '../wrapper/helpers.js';
import { animationOf, framesOf, sparseGif, timingOf } from './animations.js';
import { difference, paint, photo, reader } from './helpers.js';

const GIF = { format: 'gif' };
const TIMING = { delay: [30, 200, 70, 1000], loop: 3 };
const scene = reader(await photo(120, 60));
const panning = (format, options = TIMING) =>
  animationOf(format, [96, 60, 3, 4], (frame, x, y, c) => scene(x + 6 * frame, y, c), options);

/** Its left half stands still, while its right half goes from dark to light. A GIF holds all its greys exactly. */
const dawn = (size = [32, 8, 3, 4]) =>
  animationOf('gif', size, (frame, x) => (x < size[0] / 2 ? 100 + (x % 16) : 20 + 55 * (frame % 4) + (x % 16)));

/** A patch of colour on grey, which moves right. */
const wandering = (lefts) =>
  animationOf('gif', [96, 32, 3, lefts.length], (frame, x, y, c) => {
    const isInside = x >= lefts[frame] && x < lefts[frame] + 12 && y >= 8 && y < 20;
    return isInside ? [250, 100 + 10 * (x % 4), 20 * (y % 4)][c] : 60;
  });

const stacked = (frames) => ({
  ...frames[0],
  data: Buffer.concat(frames.map(({ data }) => Buffer.from(data))),
  height: frames[0].height * frames.length,
});

describe.each(['gif', 'webp'])('from a %s', (from) => {
  test.each(['gif', 'webp'])('to a %s, the frames, their timing and the size are as with sharp', async (format) => {
    const file = await panning(from);
    const ours = await image(file).resize(64, 40, { linear: false }).flop().toBuffer({ format });
    // libwebp's own shrinking is a softer filter.
    const shrunk = sharp(file, { animated: true }).resize(64, 40, { fastShrinkOnLoad: false });
    const theirs = await shrunk.flop().toFormat(format).toBuffer();
    expect(await timingOf(ours)).toEqual(TIMING);
    expect(difference(stacked(await framesOf(ours)), stacked(await framesOf(theirs))).mean).toBeLessThan(4);
    expect(ours.length / theirs.length).toBeLessThan(1.05);
  });

  test('what is transparent in one frame only stays so, and each frame is turned by itself', async () => {
    const file = await animationOf(from, [4, 2, 4, 3], (frame, x, y, c) =>
      x === frame ? 0 : [200, 40 * y, 0, 255][c],
    );
    const frames = await framesOf(await image(file).rotate(90).toBuffer(GIF));
    for (const [frame, pixels] of frames.entries()) {
      const wanted = await image(file, { frame }).rotate(90).toPixels();
      const visible = paint(2, 4, 4, (x, y, c) =>
        y === frame && c < 3 ? reader(pixels)(x, y, c) : wanted.get(x, y, c),
      );
      expect(difference(pixels, visible).worst).toBe(0);
    }
    expect(frames).toHaveLength(3);
  });
});

test.each(['gif', 'webp'])('the options delay and loop override those of the source, in a %s', async (format) => {
  const chain = image(await panning('gif'));
  const written = async (options) => timingOf(await chain.toBuffer({ format, ...options }));
  expect(await written({ delay: 120 })).toEqual({ delay: [120, 120, 120, 120], loop: 3 });
  expect(await written({ delay: [20, 40, 60, 80], loop: 0 })).toEqual({ delay: [20, 40, 60, 80], loop: 0 });
  expect(await written({ loop: 1 })).toEqual({ ...TIMING, loop: 1 });
  await expectError(() => written({ delay: [20, 40] }), 'argument', /'delay' .* each of the 4 frames/);
  await expectError(() => written({ delay: -1 }), 'argument', /'delay'/);
  await expectError(() => written({ loop: 1.5 }), 'argument', /'loop'/);
});

test('a result that cannot hold frames asks for one, as do pages and what sharp cannot animate', async () => {
  const chain = image(await panning('gif'));
  const results = [
    () => chain.toPixels(),
    () => chain.toImageData(),
    () => chain.stats(),
    ...['png', 'jpeg', 'avif', 'tiff'].map((format) => () => chain.toBuffer({ format })),
    async () => image(await animation('tiff')).toBuffer(GIF),
    () => image(animatedPng()).toBuffer(GIF),
    async () => chain.composite([{ input: await animation('gif') }]).toBuffer(GIF),
  ];
  for (const result of results) await expectError(result, 'format', /animated.*'frame'/);
  expect(await framesOf(await image(await panning('gif'), { frame: 2 }).toBuffer(GIF))).toHaveLength(1);
});

test('a still layer lies on every frame, and one from the animation itself moves with it', async () => {
  const file = await dawn();
  const mark = await image(paint(4, 4, 3, () => 255)).toBuffer();
  const edit = (chain) =>
    chain.composite([
      { input: chain.flop().extract({ left: 0, top: 0, width: 8, height: 8 }), left: 0, top: 0 },
      { input: mark, left: 10, top: 2 },
    ]);
  const frames = await framesOf(await edit(image(file)).toBuffer(GIF));
  const wanted = await Promise.all([0, 1, 2, 3].map((frame) => edit(image(file, { frame })).toImageData()));
  expect(difference(stacked(frames), { ...stacked(wanted), channels: 4 }).worst).toBe(0);
});

test("a GIF's palette is kept if the steps make no new colours, or if that is asked", async () => {
  const file = await panning('gif', { ...TIMING, interPaletteMaxError: 256 });
  const coloursOf = async (gif) => {
    const { data } = stacked(await framesOf(gif));
    return new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4));
  };
  const old = await coloursOf(file);
  const newShare = async (chain, options) => {
    const colours = [...(await coloursOf(await chain.toBuffer({ ...GIF, ...options })))];
    return colours.filter((colour) => !old.has(colour)).length / colours.length;
  };
  const small = image(file).flip().resize(48);
  expect(await newShare(small)).toBeLessThan(0.05);
  expect(await newShare(small.hue(10), { reuse: true })).toBeLessThan(0.05);
  expect(await newShare(small, { reuse: false })).toBeGreaterThan(0.5);
  expect(await newShare(small.hue(90))).toBeGreaterThan(0.5);

  const padded = image(file).resize(48, 48, { fit: 'contain', background: '#00f' });
  expect([...(await framesOf(await padded.toBuffer(GIF)))[3].data.subarray(0, 3)]).toEqual([0, 0, 255]);
  const clear = image(file).resize(48, 48, { fit: 'contain', background: 'transparent' });
  const [{ data }] = await framesOf(await clear.toBuffer({ ...GIF, reuse: true }));
  expect([data[3], data[4 * 48 * 24 + 3]]).toEqual([0, 255]);
});

test('what stands still is dithered alike in every frame, and a GIF that is only moved keeps its pixels', async () => {
  const at = (frame, x, y, c) => scene(y < 10 ? x + 6 * frame : x, y, c);
  const file = await animationOf('gif', [96, 60, 3, 3], at, { interPaletteMaxError: 256 });
  for (const chain of [image(file).resize(64), image(file).palette({ colours: 8 })]) {
    const lowerHalves = (await framesOf(await chain.toBuffer(GIF))).map(({ data }) => data.subarray(data.length / 2));
    expect(new Set(lowerHalves.map(String)).size).toBe(1);
  }
  const twiceFlipped = await framesOf(await image(file).flip().flip().toBuffer(GIF));
  expect(difference(stacked(twiceFlipped), stacked(await framesOf(file))).worst).toBe(0);
});

test('a chain of several passes edits each frame', async () => {
  const file = await dawn();
  const layers = Array(5).fill({ input: image(paint(2, 2, 3, () => 255)).flip(), left: 0, top: 0 });
  const frames = await framesOf(await image(file).composite(layers).toBuffer(GIF));
  expect(frames.map(({ data }) => [data[0], data[4 * 16]])).toEqual([20, 75, 130, 185].map((grey) => [255, grey]));
});

test('an animated WebP is turned upright by its EXIF', async () => {
  const { data } = paint(4, 4, 3, (x, y) => 40 * x + 10 * y);
  const turned = sharp(data, { raw: { width: 4, height: 4, channels: 3, pageHeight: 2 } }).withMetadata({
    orientation: 6,
  });
  const file = await turned.webp({ lossless: true }).toBuffer();
  const frames = await framesOf(await image(file).toBuffer(GIF));
  expect(frames.map((frame) => [frame.width, frame.height, frame.data[0]])).toEqual([
    [2, 4, 10],
    [2, 4, 30],
  ]);
});

describe('a step that measures the picture', () => {
  const MEASURING = {
    normalise: (chain) => chain.normalise(),
    equalize: (chain) => chain.equalize(),
    palette: (chain) => chain.palette({ colours: 5, dither: false }),
    'one after another': (chain) => chain.normalise({ lower: 20, upper: 80 }).gamma(1.5).equalize(),
  };

  test.each(Object.entries(MEASURING))('%s treats the frames as one picture', async (_, edit) => {
    const file = await dawn();
    const frames = await framesOf(await edit(image(file)).toBuffer(GIF));
    const wanted = await edit(image(stacked(await framesOf(file)))).toPixels();
    expect(difference(stacked(frames), wanted).worst).toBeLessThanOrEqual(1);
    expect(new Set(frames.map(({ data }) => data[4 * 5])).size).toBe(1);
  });

  test('trim keeps what any frame shows', async () => {
    const file = await wandering([10, 30, 50]);
    const trimmed = await framesOf(await image(file).trim().toBuffer(GIF));
    const wanted = await image(file).extract({ left: 10, top: 8, width: 52, height: 12 }).toBuffer(GIF);
    expect(difference(stacked(trimmed), stacked(await framesOf(wanted))).worst).toBe(0);
  });

  test.each(['attention', 'entropy'])('%s keeps one part of all frames', async (position) => {
    const file = await wandering([4, 76, 77, 78]);
    const frames = await framesOf(await image(file).resize(32, 32, { position }).toBuffer(GIF));
    const leftOf = ({ data }) => data.subarray(4 * 32 * 12).findIndex((value, at) => at % 4 === 0 && value > 200) / 4;
    const [first, ...later] = frames.map(leftOf);
    expect(first).toBeLessThan(0);
    expect(later.map((left) => left - later[0])).toEqual([0, 1, 2]);
  });

  test('goes by a fair sample of a large animation', async () => {
    const file = await dawn([1024, 700, 3, 4]);
    const corner = { left: 496, top: 0, width: 32, height: 8 };
    const large = await image(file).equalize().extract(corner).toBuffer(GIF);
    const small = await image(await dawn())
      .equalize()
      .toBuffer(GIF);
    expect(difference(stacked(await framesOf(large)), stacked(await framesOf(small))).worst).toBeLessThanOrEqual(1);
  });
});

test('one program serves all frames, though only some are opaque', async () => {
  const withHoles = (count, hasHole) =>
    animationOf('gif', [16, 16, 4, count], (frame, x, y, c) =>
      c < 3 ? 9 * frame + x : hasHole(frame) && x < 2 ? 0 : 255,
    );
  const files = [await withHoles(2, () => true), await withHoles(12, (frame) => frame % 3 === 1)];
  const prelude = `globalThis.modules = 0;
    const counted = (how) => (...args) => (modules++, Reflect[how](...args));
    for (const name of ['Module', 'compile']) {
      WebAssembly[name] = new Proxy(WebAssembly[name], { apply: counted('apply'), construct: counted('construct') });
    }`;
  const countModules = async (_, ...texts) => {
    const { image: start } = await import('ambrotype/image');
    const counts = [];
    for (const text of texts) {
      await start(Buffer.from(text, 'base64')).resize(8).sharpen().toBuffer({ format: 'gif' });
      counts.push(globalThis.modules);
    }
    return counts;
  };
  const texts = files.map((file) => file.toString('base64'));
  const [first, second] = await inOwnProcess(countModules, texts, { prelude });
  expect(first).toBeGreaterThan(0);
  expect(second).toBe(first);
});

test('an animation too large to be decoded at once comes whole, and in order', async () => {
  const count = 50;
  const file = await image(sparseGif(700, 700, count))
    .extract({ left: 0, top: 0, width: 64, height: 1 })
    .toBuffer(GIF);
  const whites = ({ data }) => data.filter((value, at) => at % 4 === 0 && value === 255).length;
  expect((await framesOf(file)).map(whites)).toEqual(Array.from({ length: count }, (_, frame) => frame));
});

test.each([3, 10])("with failOn: 'none', a long GIF that lacks %d bytes gives its whole frames", async (lacking) => {
  const chain = image(sparseGif(700, 700, 20).subarray(0, -lacking), { failOn: 'none' });
  const corner = chain.extract({ left: 0, top: 0, width: 64, height: 1 });
  expect(await framesOf(await corner.toBuffer(GIF))).toHaveLength(19);
});

test('hostile animations are refused before they are decoded, and the next call works', async () => {
  const write = (file, options) => image(file, options).toBuffer(GIF);
  await expectError(() => write(sparseGif(1, 1, 50_000)), 'limit', /50000 frames, which is over the limit of 2000/);
  await expectError(() => write(sparseGif(10_000, 10_000, 3)), 'limit', /3 frames of 10000 x 10000.* 268402689 pixels/);
  await expectError(() => write(sparseGif(65_535, 65_535, 2)), 'limit', /65535 x 65535/);
  await expectError(
    () =>
      image(sparseGif(2, 2, 1000))
        .resize(600)
        .toBuffer(GIF),
    'limit',
    /1000 frames of 600 x 600/,
  );
  for (const format of ['gif', 'webp']) {
    const file = await panning(format);
    await expectError(() => write(file, { limitFrames: 3 }), 'limit', /4 frames/);
    await expectError(() => write(file, { limitPixels: 96 * 60 * 4 - 1 }), 'limit', /4 frames of 96 x 60/);
    await expectError(() => write(file.subarray(0, file.length - 600)), 'format', /truncated or damaged/);
    expect(await framesOf(await write(file, { limitFrames: 4, limitPixels: 96 * 60 * 4 }))).toHaveLength(4);
  }
});

test('progress counts the frames, and an abort stops between them', async () => {
  const chain = image(await panning('gif'));
  const shares = [];
  await chain.toBuffer({ ...GIF, onProgress: (share) => shares.push(share) });
  expect(shares).toEqual([0.25, 0.5, 0.75, 1]);

  const controller = new AbortController();
  const seen = [];
  const onProgress = (share) => {
    seen.push(share);
    controller.abort();
  };
  await expect(chain.toBuffer({ ...GIF, signal: controller.signal, onProgress })).rejects.toMatchObject({
    name: 'AbortError',
  });
  await chain.toBuffer(GIF);
  expect(seen).toEqual([0.25]);
});

test('a streamed animation keeps its frames, its gamut and its EXIF through steps that measure it', async () => {
  const moving = sharp(await wandering([10, 30, 50]), { animated: true });
  const file = await moving
    .withIccProfile('p3')
    .withExif({ IFD0: { Artist: 'Ada' } })
    .webp({ lossless: true })
    .toBuffer();
  const options = { format: 'same', colourspace: 'same', keepMetadata: true, webp: { lossless: true } };
  const written = await image(new Blob([file]).stream())
    .trim()
    .toBuffer(options);
  const { pages, icc, exif } = await sharp(written).metadata();
  expect([pages, icc.length > 0, exif.includes('Ada')]).toEqual([3, true, true]);
  const stored = (each) => sharp(each, { animated: true, ignoreIcc: true }).removeAlpha();
  const wanted = stored(file).extract({ left: 10, top: 8, width: 52, height: 12 });
  expect(await stored(written).raw().toBuffer()).toEqual(await wanted.raw().toBuffer());
});

test('results asked for together each get every frame', async () => {
  const chain = image(await panning('webp'));
  const files = await Promise.all([24, 48].map((width) => chain.resize(width).toBuffer({ format: 'webp' })));
  const sizes = await Promise.all(files.map(async (file) => (await framesOf(file)).map(({ width }) => width)));
  expect(sizes).toEqual([Array(4).fill(24), Array(4).fill(48)]);
});

test.each(['gif', 'webp'])("info counts the %s's own frames, where the encoder has joined some", async (format) => {
  const pagesOf = async (chain) => {
    const { data, info } = await chain.toBuffer({ format, resolveWithObject: true });
    return [info.pages, (await sharp(data).metadata()).pages ?? 1];
  };
  const chain = image(await dawn());
  expect(await pagesOf(chain)).toEqual([4, 4]);
  expect(await pagesOf(chain.extract({ left: 0, top: 0, width: 16, height: 8 }))).toEqual([1, 1]);
});
