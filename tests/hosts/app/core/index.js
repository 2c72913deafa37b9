// A page with only the core, to be weighed.

import { compile } from 'ambrotype';

globalThis.invert = async () => {
  const source = 'input src: u8[n]; output out: u8[n]; out(i) = 255 - src(i)';
  const pipeline = await compile(source, { threads: 2, offload: 'always' });
  const { out } = await pipeline.run({ src: Uint8Array.of(0, 55, 255) });
  return [...out.data];
};

// The core loads on demand the code for a canvas, which the chain has from the start.
globalThis.canvasThenChain = async () => {
  const canvas = new OffscreenCanvas(1, 1);
  canvas.getContext('2d').fillRect(0, 0, 1, 1);
  const copy = await compile('input src: u8[w, h, 4]; output out: u8[w, h, 4]; out(x, y, c) = src(x, y, c)');
  const { out } = await copy.run({ src: canvas });
  const { image } = await import('ambrotype/image');
  const negated = await image(await image(out).toBuffer({ format: 'png' })).negate().toPixels();
  return [...out.data, ...negated.data];
};
