import { image } from 'ambrotype/image';
import { bytesOf, cubeOf, noise, row } from './helpers.js';

const chain = image(noise(4, 3, 3));
const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });
const { volume } = cubeOf(2, (rgb) => rgb);

test.each([
  ['exposure', [NaN], "exposure's stops must be a number from -20 to 20, but is NaN"],
  ['exposure', ['1'], 'but is "1"'],
  ['vibrance', [30], 'vibrance must be a number from -1 to 1'],
  ['resize', [{ widht: 3 }], "there is no option 'widht'"],
  ['resize', [0], "'width' must be a whole number from 1"],
  ['resize', [{ width: 2.5 }], "'width' must be a whole number"],
  ['resize', [2, 2, { kernel: 'box' }], "'lanczos3' or"],
  ['resize', [2, 2, 'cover'], 'the options must be an object'],
  ['extract', [{ left: 0, top: 0, width: 1 }], "extract's height"],
  ['extend', [{ top: 1, background: '#12' }], 'must be a colour'],
  ['affine', [[1, 2, 2, 4]], 'flattens the picture'],
  ['orient', [9], 'from 1 to 8'],
  ['flip', ['x'], 'must be true or false'],
  ['levels', [{ black: 200, white: 100 }], 'above black'],
  [
    'curves',
    [
      [
        [9, 0],
        [9, 255],
      ],
    ],
    'rising inputs',
  ],
  ['normalise', [{ lower: 60, upper: 40 }], 'above lower'],
  ['tint', [], 'must be a colour'],
  ['recomb', [[[1, 0, 0]]], 'a list of 3 values'],
  ['lut', ['LUT_3D_SIZE 2'], 'a result of parseCube'],
  ['lut', [{ volume: { ...volume, size: 3 } }], 'a Float32Array of 81 numbers'],
  ['lut', [{ volume: { ...volume, max: [1, 0, 1] } }], 'above its min'],
  ['blur', [-1], "blur's sigma"],
  ['sharpen', [{ m1: 2 }], "'sigma' must be given"],
  ['median', [100], 'from 1 to 99'],
  ['convolve', [{ width: 3, height: 3, kernel: [1] }], 'a list of 9 values'],
  ['composite', [{ input: 'a.png' }], 'the layers must be a list'],
  ['composite', [[{ left: 1 }]], "a layer's input"],
  ['composite', [[{ input: 'a.png', blend: 'constructor' }]], "'blend' must be"],
  ['masked', [row([[1]]), () => undefined], 'the chain that it was given'],
  ['apply', ['', { depth: 'x); oops(' }], "the argument 'depth' must be a number"],
])('%s(%j) is refused at once', (name, args, text) => {
  expect(() => chain[name](...args)).toThrow(refusal('argument', text));
});

test.each([
  [
    chain.extract({ left: 2, top: 0, width: 3, height: 1 }),
    'argument',
    'cannot extract 3 x 1 pixels at (2, 0) from 4 x 3',
  ],
  [chain.resize(100_000), 'limit', '100000 x 75000'],
  [chain.masked(row([[1]]), (inside) => inside), 'argument', 'the mask is 1 x 1, but the picture is 4 x 3'],
  [chain.masked(chain, (inside) => inside.rotate(90)), 'argument', 'the masked steps is 3 x 4'],
  [image(noise(2, 2, 5)), 'argument', '1 to 4 channels'],
  [image(noise(0, 2, 3)), 'argument', 'needs a pixel'],
  [image({ data: new Int16Array(1), width: 1, height: 1 }), 'argument', 'u8, u16 or f32'],
  [image({ data: new Uint8Array(5), width: 2, height: 2 }), 'argument', 'its data has 5 elements'],
  [image({ data: [1], width: 1, height: 1 }), 'argument', 'a typed array'],
  [image(Uint8Array.of(1, 2, 3)), 'format', 'the image'],
])('result %# is refused, and the next works', async (bad, code, text) => {
  await expect(bad.toPixels()).rejects.toEqual(refusal(code, text));
  expect(await bytesOf(image(row([[1]])).negate())).toEqual([254]);
});

test('so are a bad source, and bad options of a result', async () => {
  expect(() => image(undefined)).toThrow(refusal('argument', 'the image must be'));
  await expect(chain.toPixels({ type: 'i32' })).rejects.toEqual(refusal('argument', "'u8' or 'u16' or 'f32'"));
  await expect(chain.toPixels({ out: noise(3, 4, 3) })).rejects.toEqual(refusal('argument', "the shape of 'out'"));
  await expect(chain.toBuffer({ format: 'bmp' })).rejects.toEqual(refusal('argument', 'the format must be'));
});

test("an option of sharp's own is refused with what stands in for it", async () => {
  const source = noise(2, 2, 3);
  expect(() => image(source, { limitInputPixels: false })).toThrow(refusal('argument', "use 'limitPixels'"));
  expect(() => image(source, { animated: true })).toThrow(refusal('argument', 'every frame is read'));
  const raw = { width: 2, height: 2, channels: 3 };
  expect(() => image(source.data, { raw })).toThrow(refusal('argument', '{ data, width, height, channels }'));
  expect(() => chain.composite([{ input: source.data, raw }])).toThrow(refusal('argument', '{ data, width'));
  await expect(chain.toBuffer({ format: 'png', force: false })).rejects.toEqual(refusal('argument', "format: 'same'"));
  await expect(chain.toBuffer({ png: { force: false } })).rejects.toEqual(refusal('argument', "format: 'same'"));
  await expect(chain.toBlob({ colorspace: 'same' })).rejects.toEqual(refusal('argument', "spelled 'colourspace'"));
});

test('a small object that is refused is shown', () => {
  const background = { r: 0, g: 0, b: 0, alpha: 255 };
  expect(() => chain.flatten({ background })).toThrow(refusal('argument', 'but is { r: 0, g: 0, b: 0, alpha: 255 }'));
  expect(() => chain.resize(2, 2, { position: { x: 50, y: {} } })).toThrow('but is { x: 50, y: an Object }');
  expect(() => chain.blur({ sigma: Object.create(null) })).toThrow('but is an Object');
});
