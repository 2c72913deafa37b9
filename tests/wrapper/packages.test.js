import path from 'node:path';
import { compile } from 'ambrotype';
import ndarray from 'ndarray';
import sharp from 'sharp';
import { MARK, ROOT, inOwnProcess, marked, picture, valuesOf } from './helpers.js';

test("sharp's raw output goes in, and the result goes back", async () => {
  const photo = () => sharp(path.join(ROOT, 'examples/photos/coffee.png'));
  const negate = await compile('input src: u8[w, h, ch]; output out: u8[w, h, ch]; out(x, y, c) = 255 - src(x, y, c)');
  const { out } = await negate.run({ src: await photo().raw().toBuffer({ resolveWithObject: true }) });
  const { data, width, height, channels } = out;
  const mirrored = await sharp(data, { raw: { width, height, channels } }).flop().raw().toBuffer();
  expect(out.shape).toEqual([600, 400, 3]);
  expect(mirrored.equals(await photo().negate().flop().raw().toBuffer())).toBe(true);
});

test("an ndarray's views go in and out", async () => {
  const rows = ndarray(
    new Uint8Array(12 * 30 * 3).map((_, index) => picture(index, 1)),
    [12, 30, 3],
  );
  const src = rows.lo(1, 2, 0).hi(8, 20, 3).step(-1, 2, 1).transpose(1, 0, 2);
  const out = ndarray(new Uint8Array(10 * 8 * 3), [10, 8, 3]);
  await (await compile(MARK)).run({ src, out });
  expect(valuesOf(out)).toEqual(marked([10, 8, 3], (x, y, c) => src.get(x, y, c)));
});

// OpenCV.js does not load inside Jest's sandbox.
async function withOpenCv({ compile }) {
  const cv = await (await import('@techstark/opencv-js')).default;
  const negate = await compile('input src: u8[w, h, ch]; output out: u8[w, h, ch]; out(x, y, c) = 255 - src(x, y, c)');
  const halve = await compile('input src: f32[w, h]; output out: f32[w, h]; out(x, y) = src(x, y) / 2');
  const photo = cv.matFromArray(
    20,
    30,
    cv.CV_8UC3,
    Array.from({ length: 1800 }, (_, index) => (index * 7) % 256),
  );
  const [from, to] = [new cv.Rect(3, 2, 17, 18), new cv.Rect(9, 1, 17, 18)];
  const [ours, theirs] = [0, 1].map(() => new cv.Mat(20, 30, cv.CV_8UC3, new cv.Scalar(1, 2, 3)));

  const running = negate.run({ src: photo.roi(from), out: ours.roi(to) });
  const heapBefore = photo.data.buffer;
  new cv.Mat(16000, 16000, cv.CV_8UC1).delete();
  const hasGrown = photo.data.buffer !== heapBefore;
  await running;
  cv.bitwise_not(photo.roi(from), theirs.roi(to));

  const floats = cv.matFromArray(2, 3, cv.CV_32FC1, [1, 2, 3, 4, 5, 6]);
  const halves = [...(await halve.run({ src: floats.roi(new cv.Rect(1, 0, 2, 2)) })).out.data];
  const refusal = (src) => negate.run({ src }).catch(({ code, message }) => `${code}: ${message}`);
  const wrongType = await refusal(floats);
  floats.delete();
  const deleted = await refusal(floats);
  return { ours: [...ours.data], theirs: [...theirs.data], hasGrown, halves, wrongType, deleted };
}

test('a cv.Mat works, as a region of interest too, and while its memory grows', async () => {
  const seen = await inOwnProcess(withOpenCv);
  expect(seen.ours).toEqual(seen.theirs);
  expect(seen.hasGrown).toBe(true);
  expect(seen.halves).toEqual([1, 1.5, 2.5, 3]);
  expect(seen.wrongType).toMatch(/^argument: .*u8.*Float32Array/);
  expect(seen.deleted).toMatch(/^argument: 'src' .*deleted/);
});
