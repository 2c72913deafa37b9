import { openPage } from '../../browser/engines.js';
import { ms, times } from '../table.mjs';

const [FULL_HD, HD] = [
  [1920, 1080],
  [1280, 720],
];
/** By name: the frame's format and size, the steps, and the way through. */
const JOBS = {
  grade: ['NV12', FULL_HD, 'grade', 'toPixels'],
  'grade I420': ['I420', FULL_HD, 'grade', 'toPixels'],
  'grade RGBA': ['RGBA', FULL_HD, 'grade', 'toPixels'],
  'grade to NV12': ['NV12', FULL_HD, 'grade', 'toVideoFrame'],
  'sharpen 720p': ['NV12', HD, 'sharpen', 'toPixels'],
  'sharpen 720p to NV12': ['NV12', HD, 'sharpen', 'toVideoFrame'],
  'sharpen 720p by run': ['NV12', HD, 'sharpen', 'run'],
};
export const NAMES = Object.keys(JOBS);

async function raceInPage(format, [width, height], stepsName, wayName) {
  const { allocate, compile } = await import('/dist/index.js');
  const { image, parseCube } = await import('/dist/image/index.js');
  const { race } = await import('/tests/race/clock.mjs');
  const { distance } = await import('/tests/video/frames.js');
  const size = 33;
  const entry = (at) => [0.9, 1, 1.1].map((gamma, c) => ((Math.floor(at / size ** c) % size) / (size - 1)) ** gamma);
  const cube = parseCube(
    `LUT_3D_SIZE ${size}\n${Array.from({ length: size ** 3 }, (_, at) => entry(at).join(' ')).join('\n')}`,
  );
  const edit = (source) => (stepsName === 'grade' ? image(source).exposure(0.3).lut(cube) : image(source)).sharpen();

  const photo = await (await fetch('/examples/photos/coffee.png')).blob();
  // In BT.709's limited range, the blue of a browser's own copyTo is no measure: see docs/video.md.
  const encoding = format === 'RGBA' ? {} : { matrix: 'smpte170m' };
  const frame = await image(photo)
    .resize(width, height)
    .toVideoFrame({ format, timestamp: 0, ...encoding });
  const [rgba, out] = [await allocate('u8', [width, height, 4]), await allocate('u8', [width, height, 4])];
  await image(frame).toPixels({ out: rgba });
  const pipeline = await compile(`import "sharpen"
    input src: u8[w, h, 4]; output out: u8[w, h, 4]
    let sharp = sharpen_bytes(src, w, h, 0.375)
    out(x, y, c) = sharp(x, y, c)`);
  const way = {
    toPixels: (source) => edit(source).toPixels({ out }),
    toVideoFrame: async (source) => (await edit(source).toVideoFrame({ format: 'NV12', timestamp: 0 })).close(),
    run: (src) => pipeline.run({ src, out }),
  }[wayName];
  const browsers = { data: new Uint8Array(4 * width * height), width, height };
  const byBrowser = () => frame.copyTo(browsers.data, { format: 'RGBA' });

  const { best } = await race([() => way(frame), () => way(rgba), byBrowser], 2500);
  frame.close();
  const [fromFrame, fromRgba, copyTo] = best;
  const levels = distance(rgba, browsers);
  const row = { fromFrame, fromRgba, ratio: fromFrame / fromRgba, copyTo, levels };
  return levels > 3 ? { void: `its colours are ${levels} levels from the browser's` } : row;
}

export async function measure({ kernels: names }) {
  const { page, close } = await openPage('chromium');
  try {
    const rows = {};
    for (const name of names) rows[name] = await page.evaluate(raceInPage, ...JOBS[name]);
    const columns = {
      fromFrame: ['from a frame', ms],
      fromRgba: ['from RGBA in our memory', ms],
      ratio: ['times as long', times],
      copyTo: ["the browser's conversion alone", ms],
      levels: ['levels from it', String],
    };
    const title =
      'Video frames on one thread, with no isolation: ms. To grade is exposure, a LUT and sharpening at 1080p.';
    return { title, engine: await page.browser().version(), columns, rows };
  } finally {
    await close();
  }
}
