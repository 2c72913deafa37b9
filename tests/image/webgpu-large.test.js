import { FLAGS, ISOLATED, withPage } from '../browser/chromium.js';

const [WIDTH, HEIGHT, CHANNELS] = [4000, 3000, 3];
const DEFAULT_BINDING_BYTES = 128 << 20;

/** Runs in the page. */
async function editOnBoth({ width, height, channels }) {
  const { compile } = await import('ambrotype');
  const { image } = await import('/dist/image/index.js');
  const data = new Uint8Array(width * height * channels);
  for (let at = 0; at < data.length; at++) data[at] = Math.imul(at, at + 12345) >>> 13;
  const edit = (options) =>
    image({ data, width, height }, options)
      .exposure(0.5)
      .convolve({ width: 1, height: 3, kernel: [1, 2, 1] })
      .saturation(1.2);

  const adapter = await navigator.gpu.requestAdapter();
  const onGpu = { target: 'webgpu', device: await adapter.requestDevice() };
  const progress = [];
  const got = await edit(onGpu).toPixels({ onProgress: (fraction) => progress.push(fraction) });
  const wanted = await edit().toPixels();
  let worst = 0;
  for (let at = 0; at < data.length; at++) worst = Math.max(worst, Math.abs(got.data[at] - wanted.data[at]));

  const { source, args } = await edit(onGpu).explain();
  const { stages } = (await compile(source, onGpu)).explain(args);
  const limit = onGpu.device.limits.maxStorageBufferBindingSize;
  return { worst, progress, limit, stages, shape: got.shape, levels: new Set(got.data.subarray(-width)).size };
}

test('a 12 MP chain with a float intermediate is cut to fit the default limits, and matches wasm', async () => {
  const size = { width: WIDTH, height: HEIGHT, channels: CHANNELS };
  const flags = [...FLAGS, '--enable-unsafe-webgpu'];
  const result = await withPage(ISOLATED, (page) => page.evaluate(editOnBoth, size), flags);
  expect(result).toMatchObject({ limit: DEFAULT_BINDING_BYTES, shape: [WIDTH, HEIGHT, CHANNELS] });

  // The exposed picture is stored, and only it is too large for a binding.
  const exposed = result.stages.find(({ name }) => name.startsWith('look_up'));
  expect(exposed).toMatchObject({ computed: 'root', laneTypes: ['f32'] });
  expect(4 * WIDTH * HEIGHT * CHANNELS).toBeGreaterThan(result.limit);
  expect(result.progress).toEqual([0.5, 1]);

  expect(result.levels).toBeGreaterThan(100);
  expect(result.worst).toBeLessThanOrEqual(1);
}, 180_000);
