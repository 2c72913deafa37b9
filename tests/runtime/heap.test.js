import { describe as describeBuffer, locate } from '../../dist/compiler/descriptor.js';
import { seededRandom } from '../wrapper/helpers.js';
import { instantiate } from './instantiate.js';

const MEGABYTE = 1 << 20;
const SLACK = 64;

function createHeap(mostPages) {
  const { exports, memory } = instantiate(mostPages);
  return { allocate: (bytes) => exports.heap_allocate(bytes) >>> 0, free: exports.heap_free, memory };
}

test('random blocks are aligned, apart and clear of the ends, and all merge again', () => {
  const { allocate, free, memory } = createHeap();
  const random = seededRandom(3);
  const start = allocate(0);
  free(start);
  const live = [];
  const release = (index) => {
    const [{ address, bytes, mark }] = live.splice(index, 1);
    expect(Buffer.from(memory.buffer, address, bytes).equals(Buffer.alloc(bytes, mark))).toBe(true);
    free(address);
  };
  for (let step = 0; step < 6000; step++) {
    if (random(400) < live.length) {
      release(random(live.length));
      continue;
    }
    const bytes = random(2 ** random(20));
    const address = allocate(bytes);
    expect([address % 64, address >= SLACK, address + bytes + SLACK <= memory.buffer.byteLength]).toEqual([
      0,
      true,
      true,
    ]);
    live.push({ address, bytes, mark: step & 255 });
    new Uint8Array(memory.buffer, address, bytes).fill(step & 255);
  }
  while (live.length > 0) release(random(live.length));
  const size = memory.buffer.byteLength;
  expect(allocate(size - start - SLACK)).toBe(start);
  expect(memory.buffer.byteLength).toBe(size);
});

test('a growing series of blocks extends the same place', () => {
  const { allocate, free, memory } = createHeap();
  for (let megabytes = 1; megabytes <= 100; megabytes++) free(allocate(megabytes * MEGABYTE));
  expect(memory.buffer.byteLength).toBeLessThan(102 * MEGABYTE);
});

test('a full memory gives 0, and then goes on working to its last page', () => {
  const { allocate, free } = createHeap(40);
  const first = allocate(2 * MEGABYTE);
  expect([allocate(MEGABYTE), allocate(2 ** 32 - 1), allocate(2 ** 32 - 65536)]).toEqual([0, 0, 0]);
  expect(allocate(6.9 * 65536)).toBeGreaterThan(first);
  free(first);
  expect(allocate(MEGABYTE)).toBe(first);
});

test('the heap reaches almost 4 GB', () => {
  const { allocate, free } = createHeap();
  const blocks = [allocate(3000 * MEGABYTE), allocate(1095 * MEGABYTE)];
  expect(blocks[1]).toBeGreaterThan(2 ** 31);
  expect(allocate(MEGABYTE)).toBe(0);
  blocks.forEach((address) => free(address));
  expect(allocate(4095 * MEGABYTE)).toBe(blocks[0]);
});

test('a descriptor has the layout of halide_buffer_t', () => {
  const words = new Uint32Array(20);
  const memory = new DataView(words.buffer);
  describeBuffer(memory, 8, { type: 'f32', extents: ['w', 'h'] }, [5, 7]);
  locate(memory, 8, 0xfff00000, [1, 6]);
  const float32 = 2 | (32 << 8) | (1 << 16);
  expect([...words.subarray(2, 12)]).toEqual([0, 0, 0, 0xfff00000, 0, 0, float32, 2, 48, 0]);
  expect([...words.subarray(12)]).toEqual([0, 5, 1, 0, 0, 7, 6, 0]);
});
