import { GPU_FLAGS, withPage } from '../browser/chromium.js';
import { callIn } from './page.js';

/** Runs in the page. For each way to encode, how far the chain is from each of Chromium's own two conversions. */
async function compare({ image, closing, drawn, distance }, format) {
  // WebGL blends neighbouring samples of chroma, so each frame is 256 levels of luma over one colour.
  const [width, height] = [256, 2];
  const frameOf = (colorSpace, cb, cr) => {
    const chroma = Array.from({ length: width }, (_, at) => ((format === 'NV12' ? at % 2 : at >= width / 2) ? cr : cb));
    const data = Uint8Array.from([...Array(width * height).keys(), ...chroma]);
    return new VideoFrame(data, { format, codedWidth: width, codedHeight: height, timestamp: 0, colorSpace });
  };
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const byWebGl = (frame) => {
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, frame);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    const data = new Uint8Array(4 * width * height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, data);
    return { data, width, height };
  };

  const rows = [];
  for (const matrix of ['smpte170m', 'bt709', 'bt2020-ncl']) {
    for (const fullRange of [false, true]) {
      const row = { matrix, fullRange, webGl: 0, canvasRedAndGreen: 0, canvasBlue: 0 };
      const colorSpace = { matrix, fullRange, primaries: 'bt709', transfer: 'bt709' };
      const levels = [16, 100, 128, 170, 240];
      for (const [cb, cr] of levels.flatMap((cb) => levels.map((cr) => [cb, cr]))) {
        await closing(frameOf(colorSpace, cb, cr), async (frame) => {
          const [ours, canvas] = [await image(frame).toImageData(), drawn(frame)];
          row.webGl = Math.max(row.webGl, distance(ours, byWebGl(frame)));
          row.canvasRedAndGreen = Math.max(row.canvasRedAndGreen, distance(ours, canvas, [0, 1, 3]));
          row.canvasBlue = Math.max(row.canvasBlue, distance(ours, canvas, [2]));
        });
      }
      rows.push(row);
    }
  }
  return rows;
}

/** Runs in the page. How far each way through the GPU is from wasm. */
async function compareTargets({ image, compile, COPY, noiseFrame, closing, distance }) {
  const copy = await compile(COPY, { target: 'webgpu' });
  return closing(noiseFrame('NV12', { width: 37, height: 21 }), async (src) => {
    const [onGpu, onWasm] = [image(src, { target: 'webgpu' }), image(src)];
    const there = (chain) => chain.toVideoFrame({ format: 'I420' });
    const thereAndBack = async (chain) => closing(await there(chain), (frame) => image(frame).toPixels());
    return [
      distance(await onGpu.toPixels(), await onWasm.toPixels()),
      distance((await copy.run({ src })).out, await onWasm.toPixels()),
      distance(await thereAndBack(onGpu), await thereAndBack(onWasm)),
    ];
  });
}

test('WebGPU gives the same bytes', async () => {
  expect(await withPage({}, (page) => callIn(page, compareTargets), GPU_FLAGS)).toEqual([0, 0, 0]);
});

test("colours are within 3 levels of Chromium's, but for the blue that its canvas gets wrong", async () => {
  const compareBoth = async (page) => [
    ...(await callIn(page, compare, 'NV12')),
    ...(await callIn(page, compare, 'I420')),
  ];
  const rows = await withPage({}, compareBoth, GPU_FLAGS);
  // A canvas converts with libyuv, whose weight of Cb in blue is at most 2. These two need 2.11 and 2.14.
  const hasCappedBlue = ({ matrix, fullRange }) => !fullRange && matrix !== 'smpte170m';
  const worstOf = (row) => Math.max(row.webGl, row.canvasRedAndGreen, hasCappedBlue(row) ? 0 : row.canvasBlue);
  expect(rows).toHaveLength(12);
  expect(rows.filter((row) => worstOf(row) > 3)).toEqual([]);
});
