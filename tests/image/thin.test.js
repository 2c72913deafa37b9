// Pictures with one very long side.

import { execFileSync } from 'node:child_process';
import { image } from 'ambrotype/image';
import { ROOT } from '../wrapper/helpers.js';
import { bytesOf, difference, noise } from './helpers.js';

const { abs, imul } = Math;
const LONG = 9_000_000;
const TAIL = 60;
const levelAt = (index) => imul(index, index + 12345) >>> 24;
const data = new Uint8Array(LONG).map((_, index) => levelAt(index));

describe.each([
  ['wide', (length) => ({ width: length, height: 1 })],
  ['tall', (length) => ({ width: 1, height: length })],
])('a %s strip', (name, sizeOf) => {
  const strip = (start) => image({ data: data.subarray(start), ...sizeOf(LONG - start) });
  const tailOf = (chain, length) => {
    const { width, height } = sizeOf(length - TAIL + 1);
    return chain.extract({ left: width - 1, top: height - 1, ...sizeOf(TAIL) }).toPixels({ type: 'f32' });
  };
  const along = (scale) => (name === 'wide' ? [scale, 0, 0, 1] : [1, 0, 0, scale]);
  const resize = (options) => (chain, length) => chain.resize({ ...sizeOf(length), fit: 'fill', ...options });

  test.each([
    ['shrinking', 2 / 3, resize({})],
    ['shrinking by a kernel', 3 / 10, resize({ linear: false })],
    ['enlarging', 5 / 3, resize({})],
    ['enlarging light', 5 / 3, resize({ linear: true })],
    ['affine', 5 / 3, (chain) => chain.affine(along(5 / 3), { idx: 0.3, idy: 0.3 })],
    ['blur', 1, (chain) => chain.blur(5)],
  ])('ends as a short one does, after %s', async (_, scale, edit) => {
    const endOf = (length) => {
      const scaled = Math.round(length * scale);
      return tailOf(edit(strip(LONG - length), scaled), scaled);
    };
    expect(255 * difference(await endOf(LONG), await endOf(600)).worst).toBeLessThan(0.05);
  });

  test('shrinks to a few pixels, of which the middle one is its mean', async () => {
    const stripes = image({ data: new Uint16Array(3e6).map((_, index) => (index % 4 ? 60000 : 0)), ...sizeOf(3e6) });
    const got = await bytesOf(stripes.resize({ ...sizeOf(7), fit: 'fill', linear: false }));
    expect(abs(got[3] - 45000)).toBeLessThanOrEqual(1);
  });

  test('needs about the memory of a square', () => {
    const script = `
      import { image } from 'ambrotype/image';
      const peakAfter = async (size) => {
        const chain = image({ data: new Uint8Array(1e6).fill(9), ...size });
        for (const edited of [chain.clarity(0.5), chain.normalise(), chain.equalize()]) await edited.toPixels();
        await chain.stats();
        return process.resourceUsage().maxRSS / 1000;
      };
      const square = await peakAfter({ width: 1000, height: 1000 });
      console.log(String((await peakAfter(${JSON.stringify(sizeOf(1e6))})) - square));`;
    const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT });
    expect(parseFloat(printed)).toBeLessThan(150);
  });
});

test('the GPU places samples as exactly', async () => {
  const source = { data: data.subarray(0, 5e6), width: 5e6, height: 1 };
  const tail = { left: 5e6 - TAIL, top: 0, width: TAIL, height: 1 };
  const edit = (options) => image(source, options).affine([1.1, 0, 0, 1]).extract(tail).toPixels();
  expect(difference(await edit({ target: 'webgpu' }), await edit()).worst).toBeLessThanOrEqual(1);
});

test.each(['clarity', 'normalise'])('%s does the same to a tall picture as to a wide one', async (name) => {
  const tall = noise(2, 600, 4);
  const wide = await image(tall).orient(5).toPixels();
  const edit = (source) => (name === 'clarity' ? image(source).clarity(1) : image(source).normalise());
  expect(await bytesOf(edit(tall))).toEqual(await bytesOf(edit(wide).orient(5)));
});
