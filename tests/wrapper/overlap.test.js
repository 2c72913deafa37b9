import { overlap, overlapsItself } from '../../dist/buffers/overlap.js';
import { View } from '../../dist/buffers/view.js';
import { coordinates, indexOf, seededRandom } from './helpers.js';

const memory = new ArrayBuffer(1024);
const NO_HEAP = { owns: () => false };

function randomView(random) {
  const data = new [Uint8Array, Uint16Array, Float32Array][random(3)](memory);
  const shape = Array.from({ length: random(4) }, () => random(5));
  const stride = shape.map(() => random(25) - 12);
  return new View(NO_HEAP, 'a view', { data }, shape, stride, data.length / 2 + random(17) - 8);
}

function bytesOf(view) {
  const size = view.elementBytes;
  return coordinates(view.shape).flatMap((at) =>
    Array.from({ length: size }, (_, byte) => indexOf(view, at) * size + byte),
  );
}

test('overlap is decided as listing the bytes decides it', () => {
  const random = seededRandom(2);
  const verdicts = new Set();
  for (let trial = 0; trial < 5000; trial++) {
    const [a, b] = [randomView(random), randomView(random)];
    const bytes = new Set(bytesOf(a));
    const expected = [bytes.size < bytesOf(a).length, bytesOf(b).some((byte) => bytes.has(byte))];
    expect([trial, overlapsItself(a), overlap(a, b)]).toEqual([trial, ...expected]);
    verdicts.add(String(expected));
  }
  expect(verdicts.size).toBe(4);
});

test('the halves and the channels of a large image are apart', () => {
  const store = { data: new Uint8Array(4000 * 3000 * 4) };
  const half = (left) => new View(NO_HEAP, 'half', store, [2000, 3000, 4], [4, 16000, 1], 4 * left);
  const channel = (c) => new View(NO_HEAP, 'channel', store, [4000, 3000], [4, 16000], c);
  expect([overlap(half(0), half(2000)), overlap(half(0), half(1999))]).toEqual([false, true]);
  expect([overlap(channel(0), channel(3)), overlap(channel(3), half(2000))]).toEqual([false, true]);
});
