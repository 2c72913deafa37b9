import { compile } from 'ambrotype';
import { toLinear, toSrgb } from '../image/helpers.js';

const { abs, max } = Math;

async function map(module, expression, values, type = 'f32') {
  const pipeline = await compile(`import "${module}"
    input v: ${type}[n]
    output out: ${type}[n]
    out(i) = ${expression}`);
  return (await pipeline.run({ v: values })).out.data;
}

async function convert(module, expression, rgb) {
  const body = `{ let (r, g, b) = (v(0), v(1), v(2)); let t = ${expression}; mux(i, t[0], t[1], t[2]) }`;
  return [...(await map(module, body, Float32Array.from(rgb)))];
}

const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

test.each([
  ['srgb_to_linear', toLinear],
  ['linear_to_srgb', toSrgb],
])('%s is within 3e-6, relative, far beyond 0..1', async (def, exact) => {
  const values = Float32Array.from({ length: 40_000 }, (_, i) => (i < 20_000 ? i / 10_000 - 0.5 : 2 ** (i / 500 - 60)));
  const got = await map('colour', `${def}(v(i))`, values);
  const error = (index) => abs(got[index] - exact(values[index])) / max(abs(exact(values[index])), 1e-9);
  expect(values.reduce((worst, _, index) => max(worst, error(index)), 0)).toBeLessThan(3e-6);
});

test('to_srgb_bytes rounds what is within 0.002 of a level', async () => {
  const pipeline = await compile(`import "colour"
    output out: u8[60000, 1, 1]
    light(x, y, c) = x / 50000 - 0.1
    let bytes = to_srgb_bytes(light)
    out(x, y, c) = bytes(x, y, c)`);
  const exact = (x) => 255 * toSrgb(Math.min(max(x / 50000 - 0.1, 0), 1));
  expect(pipeline.runSync().out.data.reduce((worst, byte, x) => max(worst, abs(byte - exact(x))), 0)).toBeLessThan(
    0.502,
  );
});

// Oklab's are those of CSS Color 4.
test.each([
  ['linear_to_oklab', 'oklab_to_linear', [1, 1, 1], [1, 0, 0]],
  ['linear_to_oklab', 'oklab_to_linear', [1, 0, 0], [0.62796, 0.22486, 0.12585]],
  ['linear_to_oklab', 'oklab_to_linear', [0, 1, 0], [0.86644, -0.23389, 0.1795]],
  ['linear_to_oklab', 'oklab_to_linear', [0, 0, 1], [0.45201, -0.03246, -0.31153]],
  ['srgb_to_ycbcr', 'ycbcr_to_srgb', [1, 0, 0], [0.299, -0.168736, 0.5]],
  ['srgb_to_ycbcr', 'ycbcr_to_srgb', [0, 1, 0], [0.587, -0.331264, -0.418688]],
  ['srgb_to_ycbcr', 'ycbcr_to_srgb', [0, 0, 1], [0.114, 0.5, -0.081312]],
])('%s and %s take %j to %j and back', async (there, back, rgb, wanted) => {
  const got = await convert('colour', `${there}(r, g, b)`, rgb);
  expect(got).toEqual(near(wanted, 4));
  expect(await convert('colour', `${back}(r, g, b)`, got)).toEqual(near(rgb, 5));
});

test('a u32 holds RGBA as ImageData does, and packing saturates', async () => {
  const pixels = new Uint32Array(Uint8Array.of(1, 2, 3, 250, 255, 128, 0, 7).buffer);
  const bytesOf = async (expression) => [...new Uint8Array((await map('pixels', expression, pixels, 'u32')).buffer)];
  expect(await bytesOf('{ let (r, g, b, a) = unpack_bytes(v(i)); pack_bytes(b, g - 5, r + 1, a) }')).toEqual([
    3, 0, 2, 250, 0, 123, 255, 7,
  ]);
  expect(await bytesOf('{ let (r, g, b, a) = unpack_rgba(v(i)); pack_rgba(2 * r, g, b * 0.6, a) }')).toEqual([
    2, 2, 2, 250, 255, 128, 0, 7,
  ]);
});
