// Colours and channels, against sharp.

import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { expectError } from '../wrapper/helpers.js';
import { PHOTO, bytesOf, convert, expectNear, noise, paint, photo, reader, row, viaSharp } from './helpers.js';

const [GREY, RGB, RGBA] = [1, 3, 4].map((channels) => noise(21, 13, channels, channels));
const likeSharp = (source, edit, worst = 0) => expectNear(edit(image(source)), viaSharp(source, edit), worst);
const joinedInSharp = (instance, { data, ...raw }) => instance.joinChannel(data, { raw });

test.each([
  {},
  { brightness: 1.3 },
  { brightness: 0.5, lightness: 12 },
  { saturation: 0 },
  { saturation: 1.7, hue: -110 },
  { brightness: 0.9, saturation: 0.6, hue: 540, lightness: -8 },
])("modulate(%j) is within a level of sharp's", async (options) => {
  for (const source of [await photo(), RGBA]) await likeSharp(source, (chain) => chain.modulate(options), 1);
});

describe('extractChannel', () => {
  test.each([0, 'green', 2, 'alpha'])("%s is sharp's", (channel) =>
    likeSharp(RGBA, (chain) => chain.extractChannel(channel)),
  );

  test('reads every picture as RGBA, at its own depth', async () => {
    const deep = image(row([[1234, 777]], 'u16'));
    expect(await bytesOf(deep.extractChannel('green'))).toEqual([1234]);
    expect(await bytesOf(deep.extractChannel(3))).toEqual([777]);
    expect(await bytesOf(image(row([[1, 2, 3]])).extractChannel('alpha'))).toEqual([255]);
  });

  test('does not bring back what was cut out', async () => {
    const cut = image(row([[9, 9, 9]])).cutOut(row([[0]]));
    expect(await bytesOf(cut.extractChannel(0))).toEqual([0]);
  });

  test.each([4, 'Red', undefined])('refuses %s', (channel) =>
    expectError(() => image(RGB).extractChannel(channel), 'argument', /the channel/),
  );
});

describe('joinChannel', () => {
  test("gives alpha, or colour, as sharp's does", async () => {
    const wanted = viaSharp(RGB, (instance) => joinedInSharp(instance, GREY));
    await expectNear(image(RGB).joinChannel(GREY), wanted, 0);
    const others = [noise(21, 13, 1, 7), noise(21, 13, 1, 8)];
    const coloured = viaSharp(GREY, (instance) => others.reduce(joinedInSharp, instance));
    await expectNear(image(GREY).joinChannel(others), coloured, 0);
  });

  test('undoes extractChannel, and takes any split', async () => {
    const [red, ...rest] = [0, 1, 2, 3].map((channel) => image(RGBA).extractChannel(channel));
    await expectNear(red.joinChannel(rest), RGBA, 0);
    expect(await bytesOf(image(row([[1, 2]])).joinChannel(row([[3]])))).toEqual([1, 2, 3]);
    expect(await bytesOf(image(row([[1]])).joinChannel(convert(row([[2, 3, 4]]), 'u16')))).toEqual([1, 2, 3, 4]);
  });

  test('refuses a fifth channel, and another size', async () => {
    await expectError(() => image(RGBA).joinChannel(GREY).toPixels(), 'argument', /5 channels/);
    await expectError(
      () =>
        image(RGB)
          .joinChannel(noise(2, 2, 1))
          .toPixels(),
      'argument',
      /2 x 2.*21 x 13/,
    );
  });
});

test("unflatten is sharp's", async () => {
  const nearWhite = (x, y, c) => [255 - (x % 4), 255 - (y % 2), 255 - (x >> 2), 200][c];
  for (const channels of [3, 4]) await likeSharp(paint(64, 2, channels, nearWhite), (chain) => chain.unflatten());
  expect(await bytesOf(image(row([[254], [255]])).unflatten())).toEqual([254, 255, 255, 0]);
});

test('cutOut multiplies alpha by the mask, and a file keeps nothing of what was cut', async () => {
  const mask = reader(GREY);
  for (const source of [RGB, RGBA]) {
    const at = reader(source);
    const alpha = (x, y) => Math.round((mask(x, y, 0) * (source === RGB ? 255 : at(x, y, 3))) / 255);
    const wanted = paint(21, 13, 4, (x, y, c) => (c < 3 ? at(x, y, c) : alpha(x, y)));
    await expectNear(image(source).cutOut(GREY), wanted, 0);
  }
  const file = await image(row([[9, 9, 9]]))
    .cutOut(row([[0]]))
    .toBuffer();
  expect([...(await sharp(file).raw().toBuffer())]).toEqual([0, 0, 0, 0]);
});

test('the steps on channels, and a created picture, work on the GPU', async () => {
  const edit = (target) =>
    image({ create: { width: 21, height: 13, background: 'white' } }, { target })
      .composite([{ input: noise(9, 9, 3) }])
      .unflatten()
      .extractChannel('alpha')
      .joinChannel([image(RGB).extractChannel(1), GREY]);
  await expectNear(edit('webgpu'), edit('wasm').toPixels(), 0);
});

describe('a created picture', () => {
  test.each([3, 4])("of %d channels is sharp's", async (channels) => {
    const create = { width: 19, height: 5, channels, background: { r: 10, g: 200, b: 77, alpha: 0.5 } };
    const wanted = await sharp({ create }).raw().toBuffer();
    expect(await bytesOf(image({ create }))).toEqual([...wanted]);
  });

  test('is a layer too', () => {
    const input = { create: { width: 1, height: 1, channels: 4, background: '#0008' } };
    return likeSharp(RGB, (chain) => chain.ensureAlpha().composite([{ input, tile: true, blend: 'dest-in' }]), 1);
  });

  test('is refused at once if it is too large, or lacks a side', async () => {
    await expectError(() => image({ create: { width: 1e5, height: 1e5 } }), 'limit', /100000 x 100000/);
    await expectError(() => image({ create: { width: 9, height: 9 } }, { limitPixels: 80 }), 'limit', /limit is 80/);
    await expectError(() => image({ create: { width: 9 } }), 'argument', /create's height/);
  });
});

describe('a colour', () => {
  const shown = (background) => bytesOf(image({ create: { width: 1, height: 1, channels: 4, background } }));

  test.each([
    ['RebeccaPurple', [102, 51, 153, 255]],
    [' transparent ', [0, 0, 0, 0]],
    ['#1A2b3c80', [26, 43, 60, 128]],
    ['rgba(10, 20, 30, 0.2)', [10, 20, 30, 51]],
    ['rgb(100% none 20% / 40%)', [255, 0, 51, 102]],
    ['rgb(300 -5 0 / 2)', [255, 0, 0, 255]],
    ['hsl(0.5turn 100% 20%)', [0, 102, 102, 255]],
    ['hwb(120 20% 40%)', [51, 153, 51, 255]],
    ['lab(50 0 0)', [119, 119, 119, 255]],
    ['lch(54.29 106.84 40.85)', [255, 0, 0, 255]],
    ['oklch(0.452 0.313 264.05)', [0, 0, 255, 255]],
    ['color(srgb-linear 0.2159 0 1)', [128, 0, 255, 255]],
    ['color(display-p3 0.9175 0.2003 0.1386)', [255, 0, 0, 255]],
  ])('may be %s', async (text, wanted) => {
    expect(await shown(text)).toEqual(wanted);
  });

  test.each([
    '',
    'fade',
    'constructor',
    '#12',
    'rgb(1 2)',
    'hsl(',
    'color(--x 1 1 1)',
    'currentcolor',
    'rgb(1e999 0 0)',
  ])('may not be %j', (text) => expectError(() => image(RGB).tint(text), 'argument', /must be a colour/));
});

describe('in Display P3', () => {
  const inP3 = async (chain) => [...(await chain.toPixels({ colourspace: 'display-p3' })).data];
  const background = 'color(display-p3 0 1 0.2)';

  test('a colour keeps what sRGB cannot show', async () => {
    expect(await inP3(image({ create: { width: 1, height: 1, background } }))).toEqual([0, 255, 51]);
    expect(await inP3(image(row([[0, 0]])).flatten({ background }))).toEqual([0, 255, 51]);
  });

  test('a faint background is the same colour in a warp as in a margin', async () => {
    const faint = { background: 'rgb(255 0 40 / 0.4)' };
    const [corner, margin] = [
      await inP3(image(RGB).rotate(45, faint)),
      await inP3(image(RGB).extend({ top: 1, ...faint })),
    ];
    expect(corner.slice(0, 4)).toEqual(margin.slice(0, 4));
  });

  test('modulate gives the same colours as in sRGB', async () => {
    const edit = image(await image(RGB).contrast(0.2).toPixels()).modulate({ hue: 100, brightness: 1.1 });
    await expectNear(
      image(await edit.toPixels({ colourspace: 'display-p3', type: 'u16' })),
      edit.toPixels({ type: 'u16' }),
      30,
    );
  });
});

describe('the dominant colour', () => {
  test("is sharp's", async () => {
    const { dominant } = await sharp(PHOTO).stats();
    expect((await image(PHOTO).stats()).dominant).toEqual(dominant);
    const levels = row([[16], [17], [32], [250]]);
    expect((await image(convert(levels, 'u16')).stats()).dominant).toEqual({ r: 24, g: 24, b: 24 });
  });

  test('is none that is hidden', async () => {
    const logo = paint(10, 1, 4, (x, _, c) => (x === 0 ? [250, 100, 0, 255][c] : 0));
    expect((await image(logo).stats()).dominant).toEqual({ r: 248, g: 104, b: 8 });
  });
});

test.each(['blur', 'sharpen', 'negate', 'normalise', 'threshold', 'flatten'])('%s takes a switch', async (name) => {
  expect(await bytesOf(image(RGBA)[name](false))).toEqual([...RGBA.data]);
  const switchedOn = await bytesOf(image(RGBA)[name](true));
  expect(switchedOn).toEqual(await bytesOf(image(RGBA)[name]()));
  expect(switchedOn).not.toEqual([...RGBA.data]);
});

test("threshold and blur take the options that ipx gives sharp's", async () => {
  await likeSharp(RGB, (chain) => chain.threshold(99, { grayscale: false }));
  const options = { sigma: 2, precision: 'float', minAmplitude: 0.001 };
  const wanted = viaSharp(RGB, (instance) => instance.blur(options));
  await expectNear(image(RGB).blur({ ...options, linear: false }), wanted, 1.5);
});
