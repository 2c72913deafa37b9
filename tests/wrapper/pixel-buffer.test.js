import { PixelBuffer, allocate, compile } from 'ambrotype';
import {
  MARK,
  coordinates,
  expectError,
  inOwnProcess,
  interleaved,
  marked,
  paint,
  picture,
  valuesOf,
} from './helpers.js';

const painted = async (shape, options) => paint(await allocate('u8', shape, options));

describe('allocate', () => {
  test.each([
    [[5, 7, 4], undefined, [4, 20, 1]],
    [[5, 7, 4], 'planar', [1, 5, 35]],
    [[5, 7, 6], undefined, [1, 5, 35]],
    [[5, 7, 6], 'interleaved', [6, 30, 1]],
    [[5, 7, 3, 2], undefined, [1, 5, 35, 105]],
    [[5, 7, 3, 2], 'interleaved', [3, 15, 1, 105]],
    [[5, 7], 'interleaved', [1, 5]],
    [[], undefined, []],
  ])('%p, %s, is dense', async (shape, layout, stride) => {
    const buffer = await allocate('f32', shape, { layout });
    expect({ ...buffer, data: buffer.data.length }).toEqual({
      type: 'f32',
      shape,
      stride,
      offset: 0,
      data: coordinates(shape).length,
    });
  });

  test('gives zeros, even in memory that was used', async () => {
    const first = await allocate('u8', [1000]);
    const address = first.data.fill(7).byteOffset;
    first.dispose();
    first.dispose();
    const { data } = await allocate('u8', [1000]);
    expect([data.byteOffset, Math.max(...data)]).toEqual([address, 0]);
    await expectError(() => first.get(0), 'argument', /disposed/);
  });

  test('a buffer that is disposed during its run lasts until the run settles', async () => {
    const src = await painted([30, 20, 4]);
    const running = (await compile(MARK)).run({ src });
    src.dispose();
    (await allocate('u8', [30, 20, 4])).data.fill(1);
    expect(valuesOf((await running).out)).toEqual(marked([30, 20, 4], picture));
  });

  async function churn({ allocate }) {
    const kept = (await allocate('u8', [1 << 20])).data.fill(7).subarray(100, 200);
    const view = (await allocate('u8', [64, 64])).flip();
    view.data.fill(8);
    let last;
    for (let count = 0; count < 1500; count++) last = (await allocate('u8', [4 << 20])).data;
    return { kept: [...new Set(kept)], view: [...new Set(view.data)], megabytes: last.buffer.byteLength >>> 20 };
  }

  test('6 GB of dropped buffers are freed unasked, and those still reachable are not', async () => {
    const { megabytes, ...survivors } = await inOwnProcess(churn);
    expect(survivors).toEqual({ kept: [7], view: [8] });
    expect(megabytes).toBeLessThan(1024);
  });
});

describe('a result', () => {
  test('is ordinary memory that later runs leave alone', async () => {
    const mark = await compile(MARK);
    const { out } = await mark.run({ src: interleaved(9, 8, 4) });
    await mark.run({ src: interleaved(9, 8, 4, () => 0) });
    out.dispose();
    expect(out).toBeInstanceOf(PixelBuffer);
    expect([out.width, out.height, out.channels, out.data.buffer.byteLength]).toEqual([9, 8, 4, 288]);
    expect(valuesOf(structuredClone(out))).toEqual(marked([9, 8, 4], picture));
    expect(out.toImageData().data.buffer).toBe(out.data.buffer);
  });

  test('is the PixelBuffer that was supplied', async () => {
    const out = await allocate('u8', [9, 8, 4]);
    expect((await (await compile(MARK)).run({ src: interleaved(9, 8, 4), out })).out).toBe(out);
  });
});

describe('views', () => {
  test.each([
    ['crop', (buffer) => buffer.crop(1, 2, 3, 2), [3, 2, 3], (x, y, c) => picture(x + 1, y + 2, c)],
    ['crop', (buffer) => buffer.crop({ left: 6, top: 0, width: 0, height: 5 }), [0, 5, 3], picture],
    ['flip', (buffer) => buffer.flip(), [6, 5, 3], (x, y, c) => picture(x, 4 - y, c)],
    ['flip', (buffer) => buffer.flip('x').flip(2), [6, 5, 3], (x, y, c) => picture(5 - x, y, 2 - c)],
    ['transpose', (buffer) => buffer.transpose(), [5, 6, 3], (x, y, c) => picture(y, x, c)],
    ['transpose', (buffer) => buffer.transpose('c', 'x'), [3, 5, 6], (x, y, c) => picture(c, y, x)],
  ])('%s copies nothing', async (_, change, shape, at) => {
    const buffer = await painted([6, 5, 3]);
    const view = change(buffer);
    expect(view.shape).toEqual(shape);
    expect(view.data).toBe(buffer.data);
    expect(coordinates(shape).map((point) => view.get(...point))).toEqual(
      coordinates(shape).map((point) => at(...point)),
    );
  });

  test.each([
    [(buffer) => buffer.get(6, 0, 0), /0 to 5, but is 6/],
    [(buffer) => buffer.get(0, 0), /3 numbers/],
    [(buffer) => buffer.crop(1, 0, 6, 5), /width.*0 to 5/],
    [(buffer) => buffer.crop(0, -1, 1, 1), /top/],
    [(buffer) => buffer.flip(3), /dimension/],
    [(buffer) => buffer.transpose('z'), /dimension.*"z"/],
    [(buffer) => buffer.transpose(0, 2).toImageData(), /u8\[3, 5, 6\]/],
  ])('a bad use is refused: %#', async (use, message) => {
    await expectError(async () => use(await painted([6, 5, 3])), 'argument', message);
  });
});

test.each([
  [[40, 3], (at) => [at(), at(), at(), 255]],
  [[40, 3, 1], (at) => [at(0), at(0), at(0), 255]],
  [[40, 3, 2], (at) => [at(0), at(0), at(0), at(1)]],
  [[40, 3, 3], (at) => [at(0), at(1), at(2), 255]],
  [[40, 3, 4], (at) => [at(0), at(1), at(2), at(3)]],
])('toImageData makes RGBA of %p', async (shape, pixel) => {
  for (const layout of ['interleaved', 'planar']) {
    const { data, width, height } = (await painted(shape, { layout })).flip().toImageData();
    const expected = coordinates([40, 3]).flatMap(([x, y]) => pixel((c) => picture(x, 2 - y, c)));
    expect([width, height, data[Symbol.toStringTag], ...data]).toEqual([40, 3, 'Uint8ClampedArray', ...expected]);
  }
});
