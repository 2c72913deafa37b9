import { usePage } from './page.js';

const inPage = usePage('chromium');

test('an input takes a frame in the type and the channels that it declares', async () => {
  const results = await inPage(async ({ compile, closing }) => {
    const init = { format: 'RGBX', codedWidth: 1, codedHeight: 1, timestamp: 0 };
    const forms = ['u8[w, h, ch]', 'u8[w, h, 3]', 'u8[w, h, 2]', 'u8[w, h]', 'u16[w, h, 3]', 'f32[w, h, 4]'];
    const readAs = async (form, src) => {
      const at = form.split(',').length === 2 ? '(x, y)' : '(x, y, c)';
      const pipeline = await compile(`input src: ${form}; output out: ${form}; out${at} = src${at}`);
      return [...(await pipeline.run({ src })).out.data];
    };
    return closing(new VideoFrame(Uint8Array.of(255, 0, 0, 7), init), (frame) =>
      Promise.all(forms.map((form) => readAs(form, frame))),
    );
  });
  expect(results).toEqual([[255, 0, 0, 255], [255, 0, 0], [127, 255], [127], [65535, 0, 0], [1, 0, 0, 1]]);
});

test('a canvas, a bitmap and an image work too, soft alpha included', async () => {
  const pixels = await inPage(async ({ compile, COPY }) => {
    const copy = await compile(COPY);
    const canvases = [
      new OffscreenCanvas(2, 1),
      Object.assign(document.createElement('canvas'), { width: 2, height: 1 }),
    ];
    const data = Uint8ClampedArray.of(200, 100, 50, 255, 255, 0, 255, 51);
    for (const canvas of canvases) canvas.getContext('2d').putImageData(new ImageData(data, 2), 0, 0);
    const img = Object.assign(new Image(), { src: canvases[1].toDataURL() });
    await img.decode();
    const sources = [...canvases, await createImageBitmap(img), img];
    return Promise.all(sources.map(async (src) => [...(await copy.run({ src })).out.data]));
  });
  expect(pixels).toEqual(Array(4).fill([200, 100, 50, 255, 255, 0, 255, 51]));
});

test('a frame or a canvas is taken at the call, and runs keep their order', async () => {
  const results = await inPage(async ({ compile, allocate, COPY, noiseFrame, drawn, distance }) => {
    const copy = await compile(COPY);
    const frame = noiseFrame('NV12');
    const wanted = drawn(frame);
    const between = await allocate('u8', [38, 22, 4]);
    const first = copy.run({ src: frame, out: between });
    frame.close();
    const second = copy.run({ src: between });

    const context = new OffscreenCanvas(1, 1).getContext('2d');
    context.fillRect(0, 0, 1, 1);
    const third = copy.run({ src: context.canvas });
    context.clearRect(0, 0, 1, 1);
    await first;
    return [distance((await second).out, wanted), [...(await third).out.data]];
  });
  expect(results[0]).toBeLessThanOrEqual(3);
  expect(results[1]).toEqual([0, 0, 0, 255]);
});

test('a region of a frame is that part of the whole', async () => {
  const same = await inPage(async ({ compile, COPY, noiseFrame, closing, distance }) => {
    const copy = await compile(COPY);
    const region = { left: 3, top: 5, width: 11, height: 7 };
    return closing(noiseFrame('I420'), async (src) => {
      const [whole, part] = await Promise.all([copy.run({ src }), copy.run({ src }, { region })]);
      return distance(part.out, whole.out.crop(region).toImageData());
    });
  });
  expect(same).toBe(0);
});

test('what cannot take a frame says what to pass, and the next run works', async () => {
  const failures = await inPage(async ({ compile, withPlanes, COPY, noiseFrame, failureOf }) => {
    const copy = await compile(COPY);
    const packed = await compile('input src: u32[w, h]; output out: u32[w, h]; out(x, y) = src(x, y)');
    const [src, closed, rgba] = [noiseFrame('NV12'), noiseFrame('NV12'), noiseFrame('RGBA')];
    closed.close();
    const aborter = new AbortController();
    const actions = [
      () => copy.runSync({ src }),
      () => copy.explain({ src: new OffscreenCanvas(1, 1) }),
      () => copy.run({ src, out: src }),
      () => packed.run({ src }),
      () => copy.run({ src: closed }),
      () => copy.run({ src: new Image() }),
      () => withPlanes(rgba, () => 0),
      () => withPlanes(closed, () => 0),
      () => Promise.all([copy.run({ src }, { signal: aborter.signal }), aborter.abort(new Error('enough'))]),
      () => copy.run({ src }),
    ];
    const results = [];
    for (const action of actions) results.push(await failureOf(action));
    for (const frame of [src, rgba]) frame.close();
    return results;
  });
  const mend = expect.stringMatching(/^argument: '(src|out)' is a video frame.*async run.*as an input.*toPixels/);
  expect(failures).toEqual([
    mend,
    mend,
    mend,
    expect.stringMatching(/^argument: to take a picture, 'src' must be u8, u16 or f32.*but is u32\[w, h\]/),
    expect.stringMatching(/^format: 'src' is broken, closed or empty/),
    expect.stringMatching(/^format: 'src' .*await its decode\(\)/),
    expect.stringMatching(/^unsupported: withPlanes takes NV12 or I420, but the frame is RGBA/),
    expect.stringMatching(/^format: the frame is closed/),
    'undefined: enough',
    'none',
  ]);
});

test.each(['NV12', 'I420'])('withPlanes lends the planes of %s to a program that converts them', async (format) => {
  const results = await inPage(async ({ compile, withPlanes, noiseFrame, closing, drawn, distance }, format) => {
    const pipeline = await compile(`import "yuv"
      input luma: u8[w, h]; input chroma: u8[(w + 1) div 2, (h + 1) div 2, 2]
      param standard: i32; param full_range: bool
      output out: u8[w, h, 4]
      let rgb = yuv_to_rgb(luma, chroma, standard, full_range)
      out(x, y, c) = c < 3 ? rgb(x, y, c) : 255`);
    return closing(noiseFrame(format, { width: 37, height: 21 }), async (frame) => {
      const [{ out }, luma] = await withPlanes(frame, (planes) => [pipeline.runSync(planes), planes.luma]);
      return [distance(out, drawn(frame)), luma.isDisposed];
    });
  }, format);
  expect(results[0]).toBeLessThanOrEqual(3);
  expect(results[1]).toBe(true);
});

test("a result becomes a frame with another's timestamp, from any view", async () => {
  const results = await inPage(async ({ compile, COPY, noiseFrame, closing, drawn, distance, failureOf }) => {
    const src = noiseFrame('NV12');
    const { out } = await (await compile(COPY)).run({ src });
    src.close();
    const check = (view) =>
      closing(view.toVideoFrame(src), (frame) => [
        frame.timestamp,
        frame.duration,
        distance(drawn(frame), view.toImageData()),
      ]);
    const views = [out, out.crop(0, 2, 38, 5), out.crop(1, 2, 7, 5).flip('x')];
    return [...(await Promise.all(views.map(check))), await failureOf(() => out.toVideoFrame())];
  });
  expect(results).toEqual([...Array(3).fill([40_000, 20_000, 0]), expect.stringMatching(/^argument: .*timestamp/)]);
});
