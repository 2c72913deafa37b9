import { compile } from 'ambrotype';
import { convert, noise, paint, reader } from '../image/helpers.js';
import { seededRandom } from '../wrapper/helpers.js';

// Globals are slow inside Jest.
const { floor } = Math;

function medianByDefinition(src, radius, type) {
  const at = reader(src);
  const side = 2 * radius + 1;
  const middle = (x, y, c) => {
    const square = Float64Array.from({ length: side * side }, (_, k) =>
      at(x + (k % side) - radius, y + floor(k / side) - radius, c),
    );
    return square.sort()[square.length >> 1];
  };
  return paint(src.width, src.height, src.channels, middle, type);
}

const program = (type, declaration, call) => `import "rank"
  input src: ${type}[w, h, ch]
  ${declaration}
  output out: ${type}[w, h, ch]
  let middle = ${call}
  out(x, y, c) = middle(x, y, c)`;

const CALLS = {
  u8: 'median(src, w, h, radius, 8)',
  u16: 'median(src, w, h, radius, 16)',
  f32: 'median_of_floats(src, w, h, radius)',
};

test.each([...[1, 2, 3, 4, 5, 6, 7, 8, 10].map((radius) => ['u8', radius]), ['u16', 3], ['f32', 4]])(
  'the median of %s at a const radius of %d is the middle of the sorted square',
  async (type, radius) => {
    const pipeline = await compile(program(type, `const radius = ${radius}`, CALLS[type]));
    for (const [width, height] of [
      [1, 1],
      [3, 6],
      [19, 37],
    ]) {
      const src = convert(noise(width, height, 3), type);
      expect((await pipeline.run({ src })).out.data).toEqual(medianByDefinition(src, radius, type).data);
    }
  },
);

test.each([
  ['u8', 8],
  ['u16', 16],
])('wide_median of %s is the middle of the sorted square', async (type, bits) => {
  const pipeline = await compile(program(type, 'param radius: i32', `wide_median(src, w, h, radius, ${bits})`));
  const random = seededRandom(bits);
  const most = 2 ** bits - 1;
  // The ramp clips at both ends, so that medians take the least and the greatest value.
  const ramp = (x) => Math.min(Math.max((x - 15) * (most >> 4) + random(most >> 2), 0), most);
  for (const [width, height, radius] of [
    [1, 1, 0],
    [2, 9, 1],
    [45, 14, 2],
    [45, 7, 12],
    [5, 70, 11],
    [3, 2, 130],
  ]) {
    const src = paint(width, height, 2, ramp, type);
    expect((await pipeline.run({ src, radius })).out.data).toEqual(medianByDefinition(src, radius, type).data);
  }
});

test('a const radius and a param agree on values outside the bits', async () => {
  const src = noise(19, 11, 3);
  const results = [];
  for (const declaration of ['const radius = 2', 'param radius: i32 = 2']) {
    const pipeline = await compile(program('u8', declaration, 'median(src, w, h, radius, 7)'));
    results.push((await pipeline.run({ src })).out.data);
  }
  const wanted = medianByDefinition(src, 2, 'u8').data.map((level) => Math.min(level, 127));
  expect(results).toEqual([wanted, wanted]);
});

// A network that sorts every list of zeros and ones sorts every list.
test.each([2, 7, 13])('sorted_list sorts every list of %d bits', async (n) => {
  const pipeline = await compile(`import "sorting"
    output out: i32[${2 ** n}]
    def packed(bits, n) = n == 0 ? 0 : 2 * packed(bits, n - 1) + bits[n - 1]
    out(x) = {
      def bit(i) = (x >> i) & 1
      packed(tuple(${n}, sorted_list(bit, ${n})), ${n})
    }`);
  const ones = (x) => x.toString(2).replaceAll('0', '').length;
  expect((await pipeline.run({})).out.data).toEqual(Int32Array.from({ length: 2 ** n }, (_, x) => 2 ** ones(x) - 1));
});

test.each([
  ['tuple(1, item)', 'at least 2 values'],
  ['tuple(65, item)', 'at most 64 values'],
  ['tuple(n, item)', 'known at compile time'],
  ['tuple(2, 3)', 'takes a def'],
])('%s is refused', async (call, words) => {
  const source = `param n: i32; output out: i32[]; def item(i) = i; out() = ${call}[0]`;
  await expect(compile(source)).rejects.toThrow(words);
});
