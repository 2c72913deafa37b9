import { GPU_FLAGS, ISOLATED, withPage } from '../browser/chromium.js';
import { MARK, interleaved, marked, picture } from '../wrapper/helpers.js';

const [WIDTH, HEIGHT] = [7, 5];

/** Runs in the page. Gives what the canvas shows for each count of channels, and how often it read back meanwhile. */
async function drawEach({ source, images, width, height }) {
  const { compile } = await import('ambrotype');
  const fetched = () => performance.getEntriesByType('resource').filter(({ name }) => /webgpu|wgsl/.test(name));
  await compile(source);
  const fetchedEarly = fetched().length;
  const pipeline = await compile(source, { target: 'webgpu' });
  let readBacks = 0;
  const { mapAsync } = globalThis.GPUBuffer.prototype;
  globalThis.GPUBuffer.prototype.mapAsync = function (...args) {
    readBacks++;
    return mapAsync.apply(this, args);
  };
  const canvas = new OffscreenCanvas(1, 1);
  const shown = [];
  for (const data of images) {
    const { out } = await pipeline.runOnDevice({ src: { data: Uint8Array.from(data), width, height } });
    await out.draw(canvas);
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    context.fillRect(0, 0, width, height);
    context.drawImage(canvas, 0, 0);
    shown.push([...context.getImageData(0, 0, canvas.width, canvas.height).data]);
  }
  return { shown, readBacks, fetchedEarly, fetchedLate: fetched().length };
}

/** RGBA, as the image looks over black. */
function overBlack(channels) {
  const values = marked([WIDTH, HEIGHT, channels], picture);
  const at = (pixel, channel) => values[channel * WIDTH * HEIGHT + pixel];
  return Array.from({ length: WIDTH * HEIGHT }, (_, pixel) => {
    const alpha = channels % 2 === 0 ? at(pixel, channels - 1) / 255 : 1;
    return [...[0, 1, 2].map((channel) => at(pixel, channels < 3 ? 0 : channel) * alpha), 255];
  }).flat();
}

test('a buffer is drawn to a canvas with no read-back, by code that loads on demand', async () => {
  const counts = [1, 2, 3, 4];
  const images = counts.map((channels) => [...interleaved(WIDTH, HEIGHT, channels).data]);
  const task = { source: MARK, images, width: WIDTH, height: HEIGHT };
  const result = await withPage(ISOLATED, (page) => page.evaluate(drawEach, task), GPU_FLAGS);
  expect(result).toMatchObject({ readBacks: 0, fetchedEarly: 0 });
  expect(result.fetchedLate).toBeGreaterThan(0);
  for (const [index, channels] of counts.entries()) {
    const wanted = overBlack(channels);
    expect(result.shown[index]).toHaveLength(wanted.length);
    expect(Math.max(...wanted.map((value, at) => Math.abs(value - result.shown[index][at])))).toBeLessThan(1);
  }
});
