// Each kind of frame, through the chain and through `run`, against what the browser draws.

import sharp from 'sharp';
import { P3_AS_SRGB, P3_COLOUR } from '../codecs/files.js';
import { usePage } from './page.js';

/** Runs in the page. */
async function distances({ readers, noiseFrame, closing, drawn, distance }, format, init, changes) {
  const ways = Object.values(await readers());
  return closing(noiseFrame(format, init), (first) =>
    closing(new VideoFrame(first, changes), (frame) =>
      Promise.all(ways.map(async (read) => distance(await read(frame), drawn(frame)))),
    ),
  );
}

const coloursOf = (primaries, transfer) => ({ colorSpace: { matrix: 'bt709', fullRange: true, primaries, transfer } });
const IN_BOTH = [
  ...['NV12', 'I420', 'RGBA', 'BGRA', 'RGBX', 'BGRX'].map((format) => [format, {}, {}]),
  ...['NV12', 'I420', 'BGRX'].map((format) => [format, {}, { visibleRect: { x: 4, y: 2, width: 30, height: 16 } }]),
];
const IN_CHROMIUM = [
  ...['I422', 'I444'].map((format) => [format, {}, {}]),
  ...['NV12', 'I420', 'I422', 'RGBX'].map((format) => [format, { width: 37, height: 21 }, {}]),
  ['NV12', { width: 1, height: 1 }, {}],
  ['NV12', { colorSpace: {} }, {}],
  ['I420', {}, { visibleRect: { x: 4, y: 2, width: 29, height: 15 } }],
  ...[0, 90, 180, 270].flatMap((rotation) => [false, true].map((flip) => ['NV12', {}, { rotation, flip }])),
  ['BGRA', {}, { rotation: 90, flip: true, visibleRect: { x: 3, y: 1, width: 9, height: 5 } }],
  ['NV12', coloursOf('bt709', 'hlg'), {}],
  ['RGBX', { colorSpace: { matrix: 'rgb', fullRange: true, primaries: 'smpte432', transfer: 'iec61966-2-1' } }, {}],
];

describe.each([
  ['chromium', [...IN_BOTH, ...IN_CHROMIUM]],
  ['firefox', IN_BOTH],
])('in %s', (engine, cases) => {
  const inPage = usePage(engine);

  test.each(cases)('%s with %j and %j is as the browser draws it', async (...args) => {
    expect(Math.max(...(await inPage(distances, ...args)))).toBeLessThanOrEqual(3);
  });

  test('the fourth byte of RGBX and BGRX is no alpha', async () => {
    const results = await inPage(({ image, closing }) => {
      const init = { codedWidth: 1, codedHeight: 1, timestamp: 0 };
      const frames = ['RGBX', 'BGRX'].map((format) => new VideoFrame(Uint8Array.of(1, 2, 3, 4), { format, ...init }));
      return Promise.all(
        frames.map((frame) => closing(frame, async () => (await image(frame).toPixels()).data.join())),
      );
    });
    expect(results).toEqual(['1,2,3,255', '3,2,1,255']);
  });

  test('a visible part with odd sides has the pixels of the whole frame', async () => {
    const worst = await inPage(async ({ image, noiseFrame, closing, distance }) =>
      closing(noiseFrame('I420'), async (whole) => {
        const wanted = await image(whole).extract({ left: 4, top: 2, width: 29, height: 15 }).toPixels();
        const part = new VideoFrame(whole, { visibleRect: { x: 4, y: 2, width: 29, height: 15 } });
        return distance(await closing(part, () => image(part).toPixels()), wanted);
      }),
    );
    expect(worst).toBe(0);
  });

  test.each(['RGBA', 'NV12', 'I420'])(
    'a chain ends in a frame of %s, with the timing of its source',
    async (format) => {
      const results = await inPage(async ({ image, noiseFrame, closing, drawn, distance }, format) => {
        const encoding = format === 'RGBA' ? {} : { matrix: 'smpte170m' };
        const blocks = await closing(noiseFrame('RGBX'), (frame) =>
          image(frame).resize(76, 44, { kernel: 'nearest' }).toPixels(),
        );
        return closing(blocks.toVideoFrame({ timestamp: 7, duration: 3 }), async (source) => {
          const chain = image(source).extract({ left: 0, top: 0, width: 75, height: 43 }).negate();
          const wanted = await chain.toImageData();
          return closing(await chain.toVideoFrame({ format, ...encoding }), async (frame) => ({
            facts: [frame.format, frame.timestamp, frame.duration, frame.displayWidth, frame.displayHeight],
            read: distance(await image(frame).toImageData(), wanted),
            drawn: distance(drawn(frame), wanted),
          }));
        });
      }, format);
      expect(results.facts).toEqual([format, 7, 3, 75, 43]);
      expect(results.read).toBeLessThanOrEqual(2);
      expect(results.drawn).toBeLessThanOrEqual(3);
    },
  );
});

describe('in Chromium', () => {
  const inPage = usePage('chromium');

  test.each(['bt2020', 'bt470bg'])("%s's primaries are converted to sRGB's", async (primaries) => {
    const worst = await inPage(
      async ({ image, closing, drawn, distance }, init) => {
        // Near black in a vivid colour, a level of the source is many of the result. These are all milder.
        const data = Uint8Array.of(100, 130, 160, 190, 112, 140);
        const frame = new VideoFrame(data, { format: 'NV12', codedWidth: 2, codedHeight: 2, timestamp: 0, ...init });
        return closing(frame, async () => distance(await image(frame).toPixels(), drawn(frame)));
      },
      coloursOf(primaries, 'bt709'),
    );
    expect(worst).toBeLessThanOrEqual(3);
  });

  test('pixels that are not square are stretched to the display size', async () => {
    const results = await inPage(async ({ readers, closing }) => {
      const sizes = { codedWidth: 2, codedHeight: 1, displayWidth: 4, displayHeight: 1 };
      const frame = new VideoFrame(Uint8Array.of(0, 0, 0, 0, 200, 0, 0, 0), { format: 'RGBX', timestamp: 0, ...sizes });
      const redsOf = async (read) => [...(await read(frame)).data.filter((_, at) => at % 4 === 0)];
      return closing(frame, async () => Promise.all(Object.values(await readers()).map(redsOf)));
    });
    expect(results).toEqual(Array(2).fill([0, 50, 150, 200]));
  });

  test("alpha is straight, whether the frame is a canvas's, of RGBA or of I420A", async () => {
    const results = await inPage(async ({ image, closing }) => {
      const data = Uint8ClampedArray.of(255, 0, 255, 51);
      const canvas = new OffscreenCanvas(1, 1);
      canvas.getContext('2d').putImageData(new ImageData(data, 1), 0, 0);
      const init = { codedWidth: 1, codedHeight: 1, timestamp: 0 };
      const frames = [
        new VideoFrame(canvas, { timestamp: 0 }),
        new VideoFrame(data, { format: 'RGBA', ...init }),
        new VideoFrame(Uint8Array.of(235, 128, 128, 51), { format: 'I420A', ...init }),
      ];
      return Promise.all(frames.map((frame) => closing(frame, async () => [...(await image(frame).toPixels()).data])));
    });
    expect(results).toEqual([
      [255, 0, 255, 51],
      [255, 0, 255, 51],
      [255, 255, 255, 51],
    ]);
  });

  test('frames of 10 bits, of no format and of an image with a profile are converted by the browser', async () => {
    const create = { width: 2, height: 2, channels: 3, background: '#c86432' };
    const png = await sharp({ create }).withIccProfile('p3').png().toBuffer();
    const results = await inPage(async ({ image, closing, drawn, distance }, base64) => {
      const context = new OffscreenCanvas(2, 2).getContext('2d', { colorType: 'float16' });
      Object.assign(context, { fillStyle: '#c86432' }).fillRect(0, 0, 2, 2);
      const deep = Uint16Array.of(200, 400, 600, 800, 500, 600);
      const img = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
      await img.decode();
      const frames = [
        new VideoFrame(deep, { format: 'I420P10', codedWidth: 2, codedHeight: 2, timestamp: 0 }),
        new VideoFrame(context.canvas, { timestamp: 0 }),
        new VideoFrame(img, { timestamp: 0 }),
      ];
      const check = async (frame) => [frame.format, distance(await image(frame).toPixels(), drawn(frame)) <= 1];
      return Promise.all(frames.map((frame) => closing(frame, check)));
    }, png.toString('base64'));
    expect(results).toEqual(['I420P10', null, expect.any(String)].map((format) => [format, true]));
  });

  test("a tensor's points are placed in the frame as it is shown", async () => {
    const place = await inPage(({ image, noiseFrame, closing }) =>
      closing(noiseFrame('NV12', { rotation: 90, displayWidth: 44, displayHeight: 38 }), async (frame) => {
        const half = image(frame).resize(frame.displayWidth / 2, frame.displayHeight / 2, { fit: 'fill' });
        const { scale, offset } = await half.toTensor();
        return [scale, offset];
      }),
    );
    expect(place).toEqual([
      [2, 2],
      [0, 0],
    ]);
  });

  test("a wide frame keeps its colours in a result of Display P3, and a narrow one's are converted", async () => {
    const results = await inPage(({ image, closing }) => {
      const init = { format: 'RGBX', codedWidth: 1, codedHeight: 1, timestamp: 0 };
      const redOf = (primaries, colourspace) => {
        const colorSpace = { primaries, matrix: 'rgb', transfer: 'iec61966-2-1', fullRange: true };
        const frame = new VideoFrame(Uint8Array.of(255, 0, 0, 255), { ...init, colorSpace });
        return closing(frame, async () => (await image(frame).toPixels({ colourspace })).data.join());
      };
      return Promise.all([redOf('smpte432', 'same'), redOf('bt709', 'display-p3')]);
    });
    expect(results).toEqual(['255,0,0,255', '234,51,35,255']);
  });

  test('pixels in Display P3 make a frame that says so', async () => {
    const results = await inPage(async ({ image, closing, drawn }, colour) => {
      const source = new ImageData(Uint8ClampedArray.of(...colour, 255), 1, 1, { colorSpace: 'display-p3' });
      const pixels = await image(source).toPixels({ colourspace: 'same' });
      return closing(pixels.toVideoFrame({ timestamp: 0 }), async (frame) => ({
        shown: [...drawn(frame).data.subarray(0, 3)],
        kept: [...(await image(frame).toPixels({ colourspace: 'same' })).data.subarray(0, 3)],
      }));
    }, P3_COLOUR);
    expect(results).toEqual({ shown: P3_AS_SRGB.map((level) => expect.closeTo(level, -0.5)), kept: P3_COLOUR });
  });

  test('a frame may be a layer, and is explained', async () => {
    const results = await inPage(async ({ image, compile, noiseFrame, closing, distance }) =>
      closing(noiseFrame('NV12'), async (frame) => {
        const wanted = await image(frame).toPixels();
        const layered = await image(new ImageData(38, 22))
          .composite([{ input: frame }])
          .toPixels();
        const { source, args } = await image(frame).explain();
        return [distance(layered, wanted), distance((await (await compile(source)).run(args)).out, wanted)];
      }),
    );
    expect(results).toEqual([0, 0]);
  });

  test('a playing <video> gives the frame that it shows', async () => {
    const results = await inPage(async ({ readers, drawn, distance, image, closing }) => {
      const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 8 });
      const video = Object.assign(document.createElement('video'), { muted: true, srcObject: canvas.captureStream() });
      Object.assign(canvas.getContext('2d'), { fillStyle: '#c86432' }).fillRect(0, 0, 16, 8);
      await video.play();
      const ways = Object.values(await readers());
      const worst = await Promise.all(ways.map(async (read) => distance(await read(video), drawn(canvas))));
      return [Math.max(...worst), await closing(await image(video).toVideoFrame(), ({ timestamp }) => timestamp)];
    });
    expect(results[0]).toBeLessThanOrEqual(3);
    expect(results[1]).toBeGreaterThanOrEqual(0);
  });

  test('bad frames and options are refused by name', async () => {
    const failures = await inPage(async ({ image, noiseFrame, closing, failureOf }) => {
      const closed = noiseFrame('NV12');
      closed.close();
      const still = image(new ImageData(2, 2));
      return closing(noiseFrame('NV12'), (frame) => {
        const actions = [
          () => image(closed).toPixels(),
          () => image(frame, { limitPixels: 100 }).toPixels(),
          () => still.toVideoFrame(),
          () => still.toVideoFrame({ timestamp: 0, duration: -1 }),
          () => image(frame).toVideoFrame({ format: 'NV21' }),
          () => image(frame).toVideoFrame({ fullRange: true }),
        ];
        return Promise.all(actions.map(failureOf));
      });
    });
    const patterns = [
      /^format: the image is broken, closed or empty/,
      /^limit: /,
      /^argument: the frame's timestamp must be/,
      /^argument: the frame's duration must be/,
      /^argument: the option 'format' must be/,
      /^argument: .*need the format 'NV12' or 'I420'/,
    ];
    expect(failures).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
  });
});
