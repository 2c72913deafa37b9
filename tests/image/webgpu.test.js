import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { newDevice, tightened } from '../webgpu/devices.mjs';
import { animationOf } from './animations.js';
import { convert, difference, noise, paint } from './helpers.js';
import { STEPS } from './steps.js';

const ON_GPU = { target: 'webgpu' };
const GREY = noise(37, 23, 1);
const RGB = noise(37, 23, 3);
const RGBA = noise(37, 23, 4);

/** Several steps to a chain, since shaders are slow to compile. One that hides what came before it goes first. */
const GROUPS = [
  [RGBA, 'flip flop orient mirror extend contain'],
  [RGBA, 'extract ensureAlpha enlarge'],
  [RGB, 'shrink'],
  [RGB, 'trim modulate cutOut perspective'],
  [convert(RGB, 'u16'), 'cover affine'],
  [convert(noise(37, 23, 2), 'f32'), 'rotate flatten'],
  [RGB, 'exposure whiteBalance brightness contrast levels curves linear gamma negate shaper'],
  [RGBA, 'highlights shadows saturation vibrance hue recomb lut vignette grain'],
  [RGBA, 'threshold composite masked removeAlpha apply'],
  [RGBA, 'equalize linear normalise'],
  [RGB, 'greyscale tint'],
  [RGB, 'clarity'],
  [RGB, 'sharpen'],
  [GREY, 'blur unsharp'],
  [GREY, 'wideBlur'],
  [RGB, 'median erode convolve'],
  [noise(13, 9, 1), 'wideMedian'],
  [GREY, 'dilate'],
  [RGB, 'networkMedian'],
  [noise(13, 9, 1), 'evenMedian wideEvenMedian'],
  [RGB, 'denoise bilateral'],
  [RGBA, 'wideBilateral'],
].map(([source, names]) => ({ source, names }));

/** The same edit on each target. */
const both = (source, edit, options = ON_GPU) => [edit(image(source, options)), edit(image(source))];

test('the groups hold every step', () => {
  expect(new Set(GROUPS.flatMap(({ names }) => names.split(' ')))).toEqual(new Set(Object.keys(STEPS)));
});

test.each(GROUPS)('$names: within a level of wasm', async ({ source, names }) => {
  const edit = (start) => names.split(' ').reduce((chain, name) => STEPS[name](chain, 0.6, source), start);
  const [got, wanted] = await Promise.all(both(source, edit).map((chain) => chain.toPixels({ type: 'u8' })));
  expect(new Set(wanted.data).size).toBeGreaterThan(4);
  expect(difference(got, wanted).worst).toBeLessThanOrEqual(1);
});

test.each(['wasm', 'webgpu'])('the nearest pixel is the one under the centre, on %s', async (target) => {
  // Each pixel holds its own index. The first two pairs have centres on an edge, and the last needs over 32 bits.
  for (const [size, newSize] of [
    [98, 49],
    [6, 41 * 3],
    [37, 11],
    [200_003, 150_001],
  ]) {
    const source = paint(size, 1, 1, (x) => x, 'f32');
    const resized = image(source, { target }).resize(newSize, 1, { fit: 'fill', kernel: 'nearest' });
    const { data } = await resized.toPixels();
    const { floor } = Math;
    expect(data).toHaveLength(newSize);
    expect(data.findIndex((picked, x) => picked !== floor(((x + 0.5) * size) / newSize))).toBe(-1);
  }
});

test('every result can be had from the GPU', async () => {
  const [onGpu, onCpu] = both(RGBA, (chain) => chain.flop().negate());
  const wanted = await onCpu.toPixels();
  const out = noise(37, 23, 4, 2);
  await onGpu.toPixels({ out });
  expect(out.data).toEqual(wanted.data);
  expect([...(await onGpu.toImageData()).data]).toEqual([...wanted.data]);
  expect(await onGpu.toBuffer()).toEqual(await onCpu.toBuffer());
  expect(await onGpu.histogram()).toEqual(await onCpu.histogram());
  expect(await onGpu.stats()).toEqual(await onCpu.stats());

  const { dispatches, wgsl } = await onGpu.explain();
  expect(wgsl).toContain('@compute');
  expect(wgsl).toContain(dispatches.at(-1).wgsl);
  expect(await onCpu.explain()).not.toHaveProperty('wgsl');
});

test('the GPU edits an animation, and keeps Display P3', async () => {
  const file = await animationOf('webp', [12, 8, 3, 3], (frame, x, y, c) => 40 * frame + 5 * x + 20 * c);
  const options = { format: 'webp', lossless: true, colourspace: 'display-p3' };
  const written = both(file, (chain) => chain.flop().normalise()).map((chain) => chain.toBuffer(options));
  const framesIn = async (writing) =>
    await sharp(await writing, { animated: true, ignoreIcc: true })
      .raw()
      .toBuffer();
  const [got, wanted] = await Promise.all(written.map(framesIn));
  expect(got).toHaveLength(wanted.length);
  expect(Math.max(...got.map((value, at) => Math.abs(value - wanted[at])))).toBeLessThanOrEqual(1);
});

test("a chain measures a picture that does not fit the given device's bindings", async () => {
  const whole = await newDevice();
  const device = tightened(whole, { maxStorageBufferBindingSize: 2048 });
  const [onGpu, onCpu] = both(RGB, (chain) => chain.brightness(0.5).normalise(), { ...ON_GPU, device });
  expect(difference(await onGpu.toPixels(), await onCpu.toPixels()).worst).toBeLessThanOrEqual(1);
  expect(device.counts.dispatches).toBeGreaterThan(4);

  whole.destroy();
  await whole.lost;
  await expect(onGpu.toPixels()).rejects.toMatchObject({ code: 'unsupported' });
});

test("a bad target or device is refused at once, and a user's step in 64 bits when it runs", async () => {
  expect(() => image(RGB, { target: 'gpu' })).toThrow(/'target'.*'webgpu'/);
  expect(() => image(RGB, { ...ON_GPU, device: {} })).toThrow(/'device'.*GPUDevice/);
  const step = 'def step(src, w, h) = { fine(x, y, c) = f32(f64(src(x, y, c)) / (x + 3)); fine }';
  const refusal = { code: 'unsupported', message: expect.stringContaining("of your step: 'step' uses f64") };
  await expect(image(RGB, ON_GPU).apply(step).toPixels()).rejects.toMatchObject(refusal);
});
