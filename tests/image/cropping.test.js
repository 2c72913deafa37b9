// The steps that choose what to keep: trim, and the positions and limits of resize.

import path from 'node:path';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { expectError } from '../wrapper/helpers.js';
import { PHOTO, bytesOf, convert, expectNear, noise, paint, photo, reader, viaSharp } from './helpers.js';

const ASTRONAUT = path.join(path.dirname(PHOTO), 'astronaut.png');
const sizeOf = ({ width, height }) => [width, height];

/** In pixels of the result. */
async function cornerOf(chain) {
  const { offset, scale } = await chain.toTensor();
  return offset.map((place, axis) => Math.round(place / scale[axis]));
}

async function cornerInSharp(instance) {
  const { info } = await instance.raw().toBuffer({ resolveWithObject: true });
  return [Math.abs(info.cropOffsetLeft), Math.abs(info.cropOffsetTop)];
}

describe('trim', () => {
  /** A block of noise in a faint halo, and a speck, on a border of these channels. */
  function framed(border) {
    const inside = reader(noise(40, 30, border.length));
    return paint(40, 30, border.length, (x, y, c) => {
      if (x >= 9 && x < 28 && y >= 7 && y < 21) return inside(x, y, c);
      if (x === 35 && y === 26) return 255 - border[c];
      return x >= 6 && x < 31 && y >= 4 && y < 24 && c === 0 ? border[c] - 10 : border[c];
    });
  }
  const RGB = framed([250, 240, 20]);

  test.each([
    [{}, [19, 14]],
    [{ threshold: 9 }, [25, 20]],
    [{ threshold: 9.5 }, [25, 20]],
    [{ lineArt: true }, [27, 20]],
    [{ margin: 2 }, [23, 18]],
    [{ background: '#faf014' }, [19, 14]],
    [{ background: 'blue' }, [40, 30]],
    [{ threshold: 255 }, [40, 30]],
  ])("with %j is sharp's", async (options, size) => {
    const wanted = await viaSharp(RGB, (instance) => instance.trim(options));
    expect(sizeOf(wanted)).toEqual(size);
    await expectNear(image(RGB).trim(options), wanted, 0);
    for (const type of ['u16', 'f32']) {
      expect(sizeOf(await image(convert(RGB, type)).trim(options).toPixels())).toEqual(size);
    }
  });

  test.each([[[250, 240, 20, 255]], [[250, 240, 20, 0]]])('finds a border of %j, as sharp does', async (border) => {
    const source = framed(border);
    await expectNear(
      image(source).trim(),
      viaSharp(source, (instance) => instance.trim()),
      0,
    );
  });

  test('takes a number as its threshold, and keeps its margin inside the picture', async () => {
    expect(sizeOf(await image(RGB).trim(9).toPixels())).toEqual([25, 20]);
    expect(sizeOf(await image(RGB).trim({ margin: 8 }).toPixels())).toEqual([35, 29]);
  });

  test('sees the steps before it, and one part in 65,535', async () => {
    expect(await bytesOf(image(RGB).extend({ top: 5, left: 2, background: 'teal' }).trim())).toEqual([...RGB.data]);
    const faint = paint(9, 1, 1, (x) => 30000 + Number(x === 4), 'u16');
    expect(await bytesOf(image(faint).trim({ threshold: 0, lineArt: true }))).toEqual([30001]);
  });

  test('refuses bad options', async () => {
    await expectError(() => image(RGB).trim(-1), 'argument', /'threshold'/);
    await expectError(() => image(RGB).trim({ background: 'whitish' }), 'argument', /'background'/);
  });
});

describe('position', () => {
  const BOXES = [
    [100, 200],
    [200, 100],
    [300, 60],
  ];

  test.each([PHOTO, ASTRONAUT])("'attention' is within a cell of sharp's", async (file) => {
    const { width, height } = await sharp(file).metadata();
    for (const box of BOXES) {
      const options = { position: 'attention' };
      const ours = await cornerOf(image(file).resize(...box, options));
      const theirs = await cornerInSharp(sharp(file).resize(...box, options));
      const cell = (Math.max(width, height) * Math.max(box[0] / width, box[1] / height)) / 32;
      expect(Math.hypot(ours[0] - theirs[0], ours[1] - theirs[1])).toBeLessThan(cell);
    }
  });

  test.each([
    [61, 100],
    [147, 100],
    [150, 37],
    [70, 41],
  ])("'entropy' keeps the %d x %d pixels that sharp keeps", async (width, height) => {
    const source = await photo();
    const edit = (chain) => chain.resize(width, height, { position: 'entropy', withoutReduction: true });
    await expectNear(edit(image(source)), viaSharp(source, edit), 0);
  });

  describe.each(['attention', 'entropy'])('%s', (position) => {
    const detail = reader(noise(120, 40, 3));
    const isDetailed = (x) => x >= 80 && x < 110;
    const scene = paint(120, 40, 4, (x, y, c) => {
      if (c === 3) return x < 40 ? 0 : 255;
      return x < 40 || isDetailed(x) ? detail(x >> 2, y >> 2, c) : 90;
    });

    test.each([20, 40, 80])('finds the detail that is not hidden, at %d pixels', async (side) => {
      const { offset } = await image(scene).resize(side, side, { position }).toTensor();
      expect(offset[0]).toBeGreaterThanOrEqual(60);
    });

    test('is the same on the GPU', async () => {
      const corners = ['wasm', 'webgpu'].map((target) =>
        cornerOf(image(scene, { target }).resize(40, 40, { position })),
      );
      expect(await corners[1]).toEqual(await corners[0]);
    });

    test('takes one pixel, and a picture that is enlarged far beyond what is kept', async () => {
      for (const source of [noise(1, 1, 1), noise(1, 3000, 1)]) {
        expect(sizeOf(await image(source).resize(3000, 2, { position }).toPixels())).toEqual([3000, 2]);
      }
    });
  });

  test("'attention' keeps the middle of a plain picture", async () => {
    const plain = image({ create: { width: 90, height: 30, background: 'tan' } });
    expect(await cornerOf(plain.resize(30, 30, { position: 'attention' }))).toEqual([30, 0]);
  });

  test.each([
    [0, 0],
    [0.3, 2],
    [0.5, 4],
    [0.95, 8],
  ])('a focal point at %d comes as near to the centre as it can', async (share, first) => {
    const position = { x: share, y: 1 - share };
    const [across, down] = [paint(10, 1, 1, (x) => x), paint(1, 10, 1, (_, y) => y)];
    expect(await bytesOf(image(across).resize(2, 1, { position }))).toEqual([first, first + 1]);
    expect(await bytesOf(image(down).resize(1, 2, { position }))).toEqual([8 - first, 9 - first]);
  });

  test("takes sharp's numbers", async () => {
    const source = image(await photo(30, 20));
    for (const [name, number] of Object.entries({ ...sharp.gravity, ...sharp.strategy })) {
      const at = (position) => bytesOf(source.resize(9, 9, { position, withoutReduction: true }));
      expect(await at(number)).toEqual(await at(name));
    }
  });

  test.each([9, { x: 0.5 }, { x: 50, y: 50 }, { x: 0, y: 0, z: 0 }, 'faces'])('%j is refused', async (position) => {
    await expectError(() => image(PHOTO).resize(9, 9, { position }), 'argument', /'position'.*focal point/);
  });
});

test.each(['cover', 'contain', 'fill', 'inside', 'outside'])(
  "withoutReduction gives sharp's sizes with %s",
  async (fit) => {
    const source = noise(30, 20, 3);
    for (const box of [
      [10, 10],
      [60, 10],
      [10, 50],
      [60, 60],
      [10, null],
      [null, 40],
    ]) {
      const edit = (chain) => chain.resize({ width: box[0], height: box[1], fit, withoutReduction: true });
      expect(sizeOf(await edit(image(source)).toPixels())).toEqual(sizeOf(await viaSharp(source, edit)));
    }
  },
);

test('trim finds the same box on the GPU', async () => {
  const source = noise(9, 7, 4);
  const chain = image(source, { target: 'webgpu' }).extend({ left: 4, bottom: 3, top: 1, background: 'teal' });
  expect((await chain.trim({ lineArt: true }).toPixels()).shape).toEqual([9, 7, 4]);
});

describe.each(['mitchell', 'mks2013', 'mks2021'])('the kernel %s', (kernel) => {
  test("shrinks as sharp's does, and is as sharp in linear light", async () => {
    const source = await photo(300, 200);
    const soft = await image(source).contrast(0.3).toPixels();
    const wanted = await viaSharp(soft, (instance) => instance.resize({ width: 120, kernel }));
    await expectNear(image(soft).resize({ width: 120, kernel, linear: false }), wanted, 2, { mean: 0.3 });
    await expectNear(image(soft).resize({ width: 120, kernel }), wanted, 12, { mean: 0.5 });
  });

  test('is the same on the GPU', () => {
    const edit = (target) => image(noise(30, 20, 1), { target }).resize({ width: 13, kernel, linear: false });
    return expectNear(edit('webgpu'), edit('wasm').toPixels(), 1);
  });

  test('leaves alone a side that keeps its size', async () => {
    const stripes = paint(12, 6, 1, (_, y) => 60 + 100 * (y % 2));
    for (const width of [6, 20]) {
      const wanted = paint(width, 6, 1, reader(stripes));
      await expectNear(image(stripes).resize(width, 6, { kernel, fit: 'fill', linear: false }), wanted, 0);
    }
  });
});

test('with fastShrinkOnLoad: false, a JPEG is decoded whole', async () => {
  const jpeg = await sharp(PHOTO).jpeg().toBuffer();
  const whole = await bytesOf(image(await image(jpeg).toPixels()).resize(60));
  expect(await bytesOf(image(jpeg).resize({ width: 60, fastShrinkOnLoad: false }))).toEqual(whole);
  expect(await bytesOf(image(jpeg).resize({ width: 60, fastShrinkOnLoad: true }))).not.toEqual(whole);
});

describe("a file's info", () => {
  const OFFSETS = ['trimOffsetLeft', 'trimOffsetTop', 'cropOffsetLeft', 'cropOffsetTop'];
  const offsetsOf = async (chain) => {
    const { info } = await chain.toBuffer({ resolveWithObject: true });
    return OFFSETS.map((name) => info[name]);
  };

  test("has sharp's offsets of a trim and of a crop by a strategy, whatever steps follow", async () => {
    const file = await sharp(ASTRONAUT).resize(200).extend({ left: 7, top: 3, background: 'blue' }).png().toBuffer();
    const edit = (chain) => chain.trim().resize(200, 60, { position: 'entropy' });
    const wanted = await offsetsOf(edit(sharp(file)));
    expect(wanted).toEqual([-7, -3, 0, -50]);
    expect(await offsetsOf(edit(image(file)))).toEqual(wanted);
    const layers = Array(33).fill({ input: noise(2, 2, 3) });
    expect(await offsetsOf(edit(image(file)).rotate(90).extend(1).composite(layers))).toEqual(wanted);
  });

  test("has none for a crop that the caller placed, or for a layer's", async () => {
    const layer = image(noise(9, 9, 3)).extend(2).trim();
    const chain = image(noise(20, 12, 3)).resize(10, 10);
    expect(await offsetsOf(chain.composite([{ input: layer }]))).toEqual(OFFSETS.map(() => undefined));
  });
});
