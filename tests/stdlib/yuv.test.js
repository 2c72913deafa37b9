import { compile } from 'ambrotype';
import { ENCODINGS, toRgb, toYuv } from '../video/exact.js';

const { abs, max, min } = Math;
const PARAMS = 'import "yuv"; param standard: i32; param full_range: bool';
const DECODE = `${PARAMS}
  input luma: u8[w, h]; input chroma: u8[(w + 1) div 2, (h + 1) div 2, 2]; output out: u8[w, h, 3]
  let rgb = yuv_to_rgb(luma, chroma, standard, full_range)
  out(x, y, c) = rgb(x, y, c)`;
const ENCODE = `${PARAMS}
  input src: u8[w, h, 3]; output luma: u8[w, h]; output chroma: u8[(w + 1) div 2, (h + 1) div 2, 2]
  let grey = rgb_to_luma(src, standard, full_range)
  let colour = rgb_to_chroma(src, w, h, standard, full_range)
  luma(x, y) = grey(x, y)
  chroma(x, y, c) = colour(x, y, c)`;
const [WIDTH, HEIGHT] = [101, 67];
const [COLUMNS, ROWS] = [51, 34];

/** A third of the bytes are 0 or 255, where sums are largest. */
function noise(length, seed) {
  return Uint8ClampedArray.from({ length }, () => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return ((seed >>> 16) % 384) - 64;
  });
}

function worstOver(width, height, errorsAt) {
  let worst = 0;
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) worst = max(worst, ...errorsAt(x, y).map(abs));
  return worst;
}

describe.each(ENCODINGS)('BT.$standard, with a full range: $full_range', (encoding) => {
  test.each([
    ['NV12', [2, 2 * COLUMNS, 1]],
    ['I420', [1, COLUMNS, COLUMNS * ROWS]],
  ])('yuv_to_rgb of %s rounds what is within 0.1 of a level', async (_, stride) => {
    const luma = { data: noise(WIDTH * HEIGHT, 1), width: WIDTH, height: HEIGHT };
    const chroma = { data: noise(2 * COLUMNS * ROWS, 2), shape: [COLUMNS, ROWS, 2], stride };
    const { out } = await (await compile(DECODE)).run({ luma, chroma, ...encoding });
    const errorsAt = (x, y) => {
      const [cb, cr] = [0, 1].map((c) => chroma.data[(x >> 1) * stride[0] + (y >> 1) * stride[1] + c * stride[2]]);
      return toRgb([luma.data[y * WIDTH + x], cb, cr], encoding).map((exact, c) => out.get(x, y, c) - exact);
    };
    expect(worstOver(WIDTH, HEIGHT, errorsAt)).toBeLessThan(0.6);
  });

  test('rgb_to_luma and rgb_to_chroma do too, and an odd side repeats its edge', async () => {
    const src = { data: noise(3 * WIDTH * HEIGHT, 3), width: WIDTH, height: HEIGHT };
    const { luma, chroma } = await (await compile(ENCODE)).run({ src, ...encoding });
    const exactAt = (x, y) => {
      const at = 3 * (min(y, HEIGHT - 1) * WIDTH + min(x, WIDTH - 1));
      return toYuv(src.data.subarray(at, at + 3), encoding);
    };
    const meanAt = (x, y, c) =>
      [0, 1, 2, 3].reduce((sum, k) => sum + exactAt(2 * x + (k & 1), 2 * y + (k >> 1))[c + 1], 0) / 4;
    expect(worstOver(WIDTH, HEIGHT, (x, y) => [luma.get(x, y) - exactAt(x, y)[0]])).toBeLessThan(0.6);
    const errorsAt = (x, y) => [0, 1].map((c) => chroma.get(x, y, c) - min(meanAt(x, y, c), 255));
    expect(worstOver(COLUMNS, ROWS, errorsAt)).toBeLessThan(0.6);
  });

  test('every grey stays grey, and black and white come back exactly', async () => {
    const src = { data: Uint8Array.from({ length: 3 * 256 }, (_, at) => at / 3), width: 256, height: 1 };
    const planes = await (await compile(ENCODE)).run({ src, ...encoding });
    const { out } = await (await compile(DECODE)).run({ ...planes, ...encoding });
    expect(new Set(planes.chroma.data)).toEqual(new Set([128]));
    expect([...out.data.slice(0, 3), ...out.data.slice(-3)]).toEqual([0, 0, 0, 255, 255, 255]);
  });
});

test("BT.709's red, green and blue have the levels that its tables give", async () => {
  const pipeline = await compile(ENCODE);
  const levelsOf = (...rgb) => {
    const src = { data: Uint8Array.from(rgb), width: 1, height: 1 };
    const { luma, chroma } = pipeline.runSync({ src, standard: 709, full_range: false });
    return [...luma.data, ...chroma.data];
  };
  expect([levelsOf(255, 0, 0), levelsOf(0, 255, 0), levelsOf(0, 0, 255)]).toEqual([
    [63, 102, 240],
    [173, 42, 26],
    [32, 240, 118],
  ]);
});

test('a standard that is none of the three is refused', async () => {
  const src = { data: new Uint8Array(3), width: 1, height: 1 };
  const running = (await compile(ENCODE)).run({ src, standard: 708, full_range: false });
  await expect(running).rejects.toThrow(/must be 601, 709 or 2020/);
});
