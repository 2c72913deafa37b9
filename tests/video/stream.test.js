import { image } from 'ambrotype/image';
import { ISOLATED, withPage } from '../browser/chromium.js';
import { callIn, usePage } from './page.js';

/** Runs in the page. Counts what each way costs over a stream, once its first frames have gone through. */
async function costsOfStreams({ compile, allocate, image, withPlanes, COPY, noiseFrame, closing }) {
  const [width, height] = [320, 180];
  const { loadHeap } = await import('/dist/targets/wasm/heap.js');
  const heap = await loadHeap();
  const out = await allocate('u8', [width, height, 4]);
  const manner = { threads: 2, offload: 'always' };
  const copy = await compile(COPY, manner);
  const edit = (frame, count) =>
    image(frame, manner)
      .exposure(count / 100)
      .sharpen();
  const ways = {
    run: (src) => copy.run({ src, out }),
    toPixels: (frame, count) => edit(frame, count).toPixels({ out }),
    rgbaFrame: async (frame, count) => (await edit(frame, count).toVideoFrame()).close(),
    nv12Frame: async (frame, count) => (await edit(frame, count).toVideoFrame({ format: 'NV12' })).close(),
    planes: (frame) => withPlanes(frame, () => undefined),
  };
  const matrices = ['bt709', 'smpte170m'];
  const frames = ['NV12', 'NV12', 'I420'].map((format, at) =>
    noiseFrame(format, { width, height, colorSpace: { matrix: matrices[at % 2], fullRange: at === 1 } }),
  );

  let arrays = 0;
  for (const name of [
    'ArrayBuffer',
    'Uint8Array',
    'Uint8ClampedArray',
    'Float32Array',
    'ImageData',
    'OffscreenCanvas',
  ]) {
    globalThis[name] = new Proxy(globalThis[name], {
      construct(Class, args) {
        const made = new Class(...args);
        if (typeof args[0] === 'number' && (made.byteLength ?? Infinity) >= width * height) arrays++;
        return made;
      },
    });
  }
  const counts = () => [globalThis.modules.length, heap.buffer.byteLength, arrays];
  const costs = {};
  for (const [name, way] of Object.entries(ways)) {
    const stream = async (length) => {
      for (let count = 1; count <= length; count++)
        await closing(frames[count % 3].clone(), (frame) => way(frame, count));
    };
    await stream(6);
    // A worker that joins in late takes a little for itself. Sixty frames that were kept would take five times this.
    (await allocate('u8', [1 << 20])).dispose();
    const before = counts();
    await stream(60);
    const [compiles, growth, newArrays] = counts().map((count, at) => count - before[at]);
    costs[name] = { compiles, growth, newArrays };
  }
  for (const frame of frames) frame.close();
  return costs;
}

test.each([
  ['shared', ISOLATED],
  ['unshared', {}],
])('in %s memory, a steady stream compiles nothing and takes no new memory for pixels', async (_, headers) => {
  const costs = await withPage(headers, (page) => callIn(page, costsOfStreams));
  const nothing = { compiles: 0, growth: 0, newArrays: 0 };
  expect(costs).toEqual({ run: nothing, toPixels: nothing, rgbaFrame: nothing, nv12Frame: nothing, planes: nothing });
});

describe('in Chromium', () => {
  const inPage = usePage('chromium');

  test('a copy that the memory grows under is made again', async () => {
    const results = await inPage(async ({ image, allocate, noiseFrame, closing, drawn, distance }) => {
      const { copyTo } = VideoFrame.prototype;
      let copies = 0;
      // As for a frame on the GPU, which is read back later.
      VideoFrame.prototype.copyTo = async function (...args) {
        if (++copies === 1) (await allocate('u8', [32 << 20])).dispose();
        return copyTo.apply(this, args);
      };
      const worst = await closing(noiseFrame('NV12'), async (frame) =>
        distance(await image(frame).toPixels(), drawn(frame)),
      );
      VideoFrame.prototype.copyTo = copyTo;
      return { copies, worst };
    });
    expect(results.copies).toBe(2);
    expect(results.worst).toBeLessThanOrEqual(3);
  });

  test('frames in flight together keep their own pixels, and leave no clone open', async () => {
    const results = await inPage(async ({ readers, noiseFrame, drawn, distance }) => {
      const { clone } = VideoFrame.prototype;
      const clones = [];
      VideoFrame.prototype.clone = function () {
        return clones[clones.push(clone.call(this)) - 1];
      };
      const ways = Object.values(await readers());
      const check = async (seed) => {
        const frame = noiseFrame('I420', { seed });
        const [wanted, reading] = [drawn(frame), ways[seed % 2](frame)];
        frame.close();
        return distance(await reading, wanted);
      };
      const worst = Math.max(...(await Promise.all([1, 2, 3, 4, 5, 6].map(check))));
      VideoFrame.prototype.clone = clone;
      return { worst, formats: clones.map(({ format }) => format) };
    });
    expect(results.worst).toBeLessThanOrEqual(3);
    expect(results.formats).toEqual(Array(6).fill(null));
  });
});

test('a host without VideoFrame says so', async () => {
  const chain = image({ data: new Uint8Array(4), width: 1, height: 1 });
  await expect(chain.toVideoFrame({ timestamp: 0 })).rejects.toMatchObject({ code: 'unsupported' });
});
