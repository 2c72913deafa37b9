// The driver, over kernels written in JavaScript. Nobody sits in the helpers' seats.

import { instantiate } from './instantiate.js';

const [RUNNING, CANCELLED, FAULT] = [0, 1, 3];

/** Starts a job whose kernel has these `[count, isParallel]` batches, and logs what the driver asks of it. */
function start(batches, helpers, onTasks = () => undefined) {
  const runtime = instantiate();
  const { exports, memory } = runtime;
  const ranges = batches.map(() => []);
  let batch = -1;
  runtime.ownKernel = {
    advance(frame) {
      const [count, isParallel] = batches[++batch] ?? [0, false];
      new Uint32Array(memory.buffer, frame).set([Number(isParallel), batch], 2);
      return count;
    },
    tasks(frame, local, first, end) {
      ranges[batch].push([first, end]);
      onTasks({ exports, job, frame, local, memory });
    },
  };
  const job = exports.job_start(1, 0, 100, 10, helpers, false);
  return { runtime, exports, job, ranges };
}

const BATCHES = [
  [1000, true],
  [1, true],
  [77, false],
  [3, true],
];
const tasksOf = (ranges) =>
  ranges.flatMap(([first, end]) => Array.from({ length: end - first }, (_, index) => first + index));

describe.each([0, 3])('with %i helpers', (helpers) => {
  test.each([Infinity, 0])('every task runs once and in order, in slices of %d ms', (ms) => {
    const { exports, job, ranges } = start(BATCHES, helpers);
    const progress = [];
    while (!exports.job_is_finished(job)) {
      exports.job_work(job, ms, true);
      progress.push(exports.job_progress(job));
    }
    expect(ranges.map(tasksOf)).toEqual(BATCHES.map(([count]) => tasksOf([[0, count]])));
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect([progress.length > 1000, progress.at(-1), exports.job_end(job)]).toEqual([
      ms === 0,
      BATCHES.length,
      RUNNING,
    ]);
  });

  test('a cancelled job runs no more tasks', () => {
    const { exports, job, ranges } = start(BATCHES, helpers);
    while (ranges[0].length < 5) exports.job_work(job, 0, true);
    exports.job_cancel(job);
    expect([exports.job_is_finished(job), ranges.flat().length, exports.job_end(job)]).toEqual([1, 5, CANCELLED]);
  });

  test('a trap ends the job, and all that it reserved is freed', () => {
    const { runtime, exports, job } = start(BATCHES, helpers, (at) => {
      at.exports.job_reserve(at.job, at.exports.job_reserve(at.job, 0, 100), 200_000);
      at.exports.job_reserve(at.job, 0, 200_000);
      throw new Error('a trap');
    });
    expect(() => exports.job_work(job, Infinity, true)).toThrow('a trap');
    runtime.resetStack();
    exports.job_fail(job, 0);
    expect([exports.job_is_finished(job), exports.job_end(job)]).toEqual([1, FAULT]);
    expect(exports.heap_allocate(1_000_000)).toBe(instantiate().exports.heap_allocate(1_000_000));
  });
});

test('one thread takes a batch whole, and several take ranges that shrink', () => {
  const sizes = (helpers) => {
    const { exports, job, ranges } = start([[1000, true]], helpers);
    exports.job_work(job, Infinity, true);
    return ranges[0].map(([first, end]) => end - first);
  };
  expect(sizes(0)).toEqual([1000]);
  const shared = sizes(1);
  expect(shared).toEqual(shared.toSorted((a, b) => b - a));
  expect([shared[0], shared.at(-1)]).toEqual([125, 1]);
});

test("the frame and a thread's own memory start zeroed and aligned, whatever was there", () => {
  const { runtime, exports, job } = start([[1, true]], 0, ({ memory, frame, local }) => {
    new Uint8Array(memory.buffer, frame + 16, 84).fill(9);
    new Uint8Array(memory.buffer, local, 10).fill(9);
  });
  exports.job_work(job, Infinity, true);
  exports.job_end(job);
  const seen = [];
  runtime.ownKernel.advance = (frame, local) => {
    const bytes = (address, count) => new Uint8Array(runtime.memory.buffer, address, count);
    seen.push(frame % 64, local % 64, Math.max(...bytes(frame, 100), ...bytes(local, 10)));
    return 0;
  };
  exports.job_work(exports.job_start(1, 0, 100, 10, 0, false), Infinity, true);
  expect(seen).toEqual([0, 0, 0]);
});
