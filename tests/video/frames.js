// For pages: frames to test with, and what the browser itself makes of them.

export const COPY = 'input src: u8[w, h, ch]; output out: u8[w, h, ch]; out(x, y, c) = src(x, y, c)';

/** How many pixels share a sample of chroma, across and down. */
const SUBSAMPLING = { NV12: [2, 2], I420: [2, 2], I420A: [2, 2], I422: [2, 1], I444: [1, 1] };

function noise(length, seed) {
  return Uint8Array.from({ length }, () => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 24);
}

/** Of noise, in the legal levels. Those with four bytes a pixel have 255 in the fourth, which a canvas always heeds. */
export function noiseFrame(format, { width = 38, height = 22, seed = 1, ...init } = {}) {
  const pixels = width * height;
  const [across, down] = SUBSAMPLING[format] ?? [];
  const length = across ? 2 * pixels + 2 * Math.ceil(width / across) * Math.ceil(height / down) : 4 * pixels;
  const levelOf = (byte, at) => (!across && at % 4 === 3 ? 255 : 16 + (byte % 220));
  const data = noise(length, seed).map(levelOf);
  const colorSpace = across && { matrix: 'smpte170m', primaries: 'bt709', transfer: 'bt709', fullRange: false };
  const sizes = { codedWidth: width, codedHeight: height };
  return new VideoFrame(data, { format, ...sizes, timestamp: 40_000, duration: 20_000, colorSpace, ...init });
}

export function drawn(source) {
  const [width, height] = [source.displayWidth ?? source.width, source.displayHeight ?? source.height];
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  context.drawImage(source, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/** The largest difference in levels between two pictures of RGBA, over these channels. */
export function distance(a, b, channels = [0, 1, 2, 3]) {
  if (a.width !== b.width || a.height !== b.height || a.data.length !== b.data.length) return 1000;
  const differenceAt = (at) => (channels.includes(at % 4) ? Math.abs(a.data[at] - b.data[at]) : 0);
  return a.data.reduce((worst, _, at) => Math.max(worst, differenceAt(at)), 0);
}

/** Calls `use` with the frame, and then closes it. */
export async function closing(frame, use) {
  try {
    return await use(frame);
  } finally {
    frame.close();
  }
}

export async function failureOf(action) {
  try {
    await action();
    return 'none';
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  }
}

/** The two ways in, each of which gives RGBA. */
export async function readers() {
  const { compile } = await import('/dist/index.js');
  const { image } = await import('/dist/image/index.js');
  const copy = await compile(COPY);
  return { run: async (src) => (await copy.run({ src })).out, chain: (src) => image(src).toPixels() };
}
