// Several runs at once. Nothing here is timed: a run that waited for the endless one would never settle.

import { setTimeout as sleep } from 'node:timers/promises';
import { allocate, compile } from 'ambrotype';
import { SLOW, slowAt } from '../wrapper/helpers.js';

/** A minute of work, in tasks of milliseconds. */
const ENDLESS = 'output out: u8[256, 250000]; out(x, y) = sum(((x + k) * (y - k)) & 1 for k in 0..4000) & 255';
const STEP = `
  input src: i32[n]
  param rounds: i32
  param digit: i32
  output out: i32[n]
  out(x) = 10 * src(x) + digit + sum(((x + k) * (x + k + 1)) & 1 for k in 0..rounds)`;
/** Long enough for another queue than that of no rounds. A product of neighbours is even, so it adds nothing. */
const MANY = 20_000;
const LENGTH = 4096;

async function besideEndlessRun(pipeline, args, action) {
  const controller = new AbortController();
  let hasBegun = false;
  const endless = pipeline.run(args, { signal: controller.signal, onProgress: () => (hasBegun = true) });
  while (!hasBegun) await sleep(1);
  try {
    await action();
  } finally {
    controller.abort('enough');
  }
  await expect(endless).rejects.toBe('enough');
}

test.each([
  ['one thread', { threads: 1 }],
  ['two threads', { threads: 2 }],
  ['workers alone', { threads: 2, offload: 'always' }],
  ['one worker alone, in a serial loop', { threads: 1, offload: 'always', schedule: 'out.vectorize(x, 4)' }],
])('on %s, quick and middling runs pass an endless one', async (_, options) => {
  const slow = await compile(SLOW, options);
  await slow.run({ rounds: 2000 });
  await besideEndlessRun(await compile(ENDLESS, options), {}, async () => {
    const runs = [3, 2000, 5].map(async (rounds) => (await slow.run({ rounds })).out.get(255, 255));
    expect(await Promise.all(runs)).toEqual([3, 2000, 5].map((rounds) => slowAt(255, 255, rounds)));
  });
});

test('a middling run does not wait for workers whose tasks are endless', async () => {
  const slow = await compile(SLOW, { threads: 2 });
  await slow.run({ rounds: 5000 });
  await besideEndlessRun(slow, { rounds: 2 ** 30 }, async () => {
    expect((await slow.run({ rounds: 300 })).out.get(255, 255)).toBe(slowAt(255, 255, 300));
  });
});

test('workers keep the kernel of a long run while more come and go than they hold', async () => {
  const options = { threads: 2, offload: 'always' };
  await besideEndlessRun(await compile(ENDLESS, options), {}, async () => {
    for (let number = 0; number < 70; number++) {
      const { out } = await (await compile(`output out: i32[]; out() = ${number}`, options)).run();
      expect(out.get()).toBe(number);
    }
  });
});

describe.each([
  ['arrays', () => new Int32Array(LENGTH)],
  ['allocated buffers', () => allocate('i32', [LENGTH])],
])('runs that share %s keep their order', (_, create) => {
  let step, a, b;
  const last = (buffer) => (buffer.data ?? buffer).at(-1);
  beforeEach(async () => {
    step = await compile(STEP);
    [a, b] = [await create(), await create()];
  });

  test('a read after a write', async () => {
    void step.run({ src: a, out: b, digit: 1, rounds: MANY });
    expect(last((await step.run({ src: b, digit: 2, rounds: 0 })).out)).toBe(12);
  });

  test('a write after a write', async () => {
    await Promise.all([MANY, 0].map((rounds, digit) => step.run({ src: a, out: b, digit, rounds })));
    expect(last(b)).toBe(1);
  });

  test('a write after a read that has yet to start', async () => {
    const runs = [
      step.run({ src: b, digit: 0, rounds: MANY }),
      step.run({ src: a, digit: 1, rounds: MANY }),
      step.run({ src: b, out: a, digit: 2, rounds: 0 }),
    ];
    expect((await Promise.all(runs)).map(({ out }) => last(out))).toEqual([0, 1, 2]);
  });

  test('when the run between them is aborted', async () => {
    const controller = new AbortController();
    void step.run({ src: a, out: b, digit: 1, rounds: MANY });
    const aborted = step.run({ src: b, out: b, digit: 9, rounds: 0 }, { signal: controller.signal });
    const reading = step.run({ src: b, digit: 2, rounds: 0 });
    controller.abort('no');
    await expect(aborted).rejects.toBe('no');
    expect(last((await reading).out)).toBe(12);
  });

  test('and one that waits for a buffer, or only reads it, holds up no other', async () => {
    let waiting;
    await besideEndlessRun(step, { src: a, out: b, digit: 0, rounds: 2 ** 27 }, async () => {
      waiting = step.run({ src: a, out: b, digit: 1, rounds: 0 });
      expect(last((await step.run({ src: a, digit: 2, rounds: 0 })).out)).toBe(2);
    });
    expect(last((await waiting).out)).toBe(1);
  });
});
