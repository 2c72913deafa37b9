import { setTimeout as sleep } from 'node:timers/promises';
import { allocate, compile } from 'ambrotype';
import { MARK, SLOW, interleaved, marked, picture, slowAt, valuesOf } from './helpers.js';

/** Minutes of work, in rows that each take milliseconds. A test that waited for it would time out. */
const ENDLESS = { rounds: 30_000, side: 4096 };
const LONG = { rounds: 10_000 };

function expectSlowResult(out, rounds) {
  const points = [
    [0, 0],
    [255, 0],
    [77, 128],
    [255, 255],
  ];
  expect(points.map(([x, y]) => out.get(x, y))).toEqual(points.map(([x, y]) => slowAt(x, y, rounds)));
  expect(out.data.includes(0)).toBe(false);
}

describe.each([
  ['one thread', { threads: 1 }],
  ['two threads', { threads: 2 }],
  ['more threads than cores', { threads: 7, offload: 'always' }],
  ['a serial schedule', { threads: 2, schedule: 'out.vectorize(x, 4)' }],
])('with %s', (_, options) => {
  let slow;
  beforeAll(async () => (slow = await compile(SLOW, options)));

  test.each(['run', 'runSync'])('%s reports progress that rises to 1', async (method) => {
    const fractions = [];
    const { out } = await slow[method](LONG, { onProgress: (fraction) => fractions.push(fraction) });
    expectSlowResult(out, LONG.rounds);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.indexOf(1)).toBe(fractions.length - 1);
    expect(fractions[0]).toBeGreaterThanOrEqual(0);
  });

  test('timers fire during a run, and an abort ends it with its reason and its writes', async () => {
    const out = await allocate('i32', [ENDLESS.side, ENDLESS.side]);
    const controller = new AbortController();
    const reason = { why: 'changed my mind' };
    const running = slow.run({ ...ENDLESS, out }, { signal: controller.signal });
    while (out.get(0, 0) === 0) await sleep(1);
    controller.abort(reason);
    await expect(running).rejects.toBe(reason);
    out.data.fill(-1);
    await sleep(60);
    expect(out.data.every((value) => value === -1)).toBe(true);
    out.dispose();
    expectSlowResult((await slow.run({ rounds: 50 })).out, 50);
  });

  test.each(['run', 'runSync'])('what onProgress throws ends %s', async (method) => {
    const mistake = new Error('in the callback');
    const onProgress = (fraction) => {
      if (fraction > 0) throw mistake;
    };
    await expect(async () => slow[method](ENDLESS, { onProgress })).rejects.toBe(mistake);
    expectSlowResult(slow.runSync({ rounds: 50 }).out, 50);
  });

  test('runSync works in the middle of a run', async () => {
    const running = slow.run(LONG);
    await sleep(5);
    expectSlowResult(slow.runSync({ rounds: 300 }).out, 300);
    expectSlowResult((await running).out, LONG.rounds);
  });

  test('200 overlapping runs settle in order, each with the arguments it was called with', async () => {
    const args = {};
    const settled = [];
    const runs = Array.from({ length: 200 }, (__, index) => {
      args.rounds = index % 40;
      return slow.run(args).finally(() => settled.push(index));
    });
    (await Promise.all(runs)).forEach(({ out }, index) => expectSlowResult(out, index % 40));
    expect(settled).toEqual([...runs.keys()]);
  });
});

test('a run that is aborted before it starts writes nothing', async () => {
  const mark = await compile(MARK);
  const args = { src: interleaved(5, 5, 4), out: interleaved(5, 5, 4, () => 0) };
  const controller = new AbortController();
  const running = mark.run(args, { signal: controller.signal });
  controller.abort('too late');
  await expect(running).rejects.toBe('too late');
  await expect(mark.run(args, { signal: controller.signal })).rejects.toBe('too late');
  await expect(async () => mark.runSync(args, { signal: controller.signal })).rejects.toBe('too late');
  expect(Math.max(...args.out.data)).toBe(0);
});

test('an aborted run leaves the queue without waiting for its turn', async () => {
  const [slow, mark] = [await compile(SLOW), await compile(MARK)];
  const [first, second] = [new AbortController(), new AbortController()];
  const blocking = slow.run(ENDLESS, { signal: first.signal });
  const waiting = slow.run(ENDLESS, { signal: second.signal });
  const last = mark.run({ src: interleaved(5, 5, 4) });
  await sleep(10);
  second.abort('second');
  await expect(waiting).rejects.toBe('second');
  first.abort('first');
  await expect(blocking).rejects.toBe('first');
  expect(valuesOf((await last).out)).toEqual(marked([5, 5, 4], picture));
});

test('a loop of short runs lets timers fire', async () => {
  const mark = await compile(MARK);
  const src = interleaved(8, 8, 4);
  let hasFired = false;
  setTimeout(() => (hasFired = true), 1);
  for (let count = 0; count < 1e6 && !hasFired; count++) await mark.run({ src });
  expect(hasFired).toBe(true);
});

test('workers run more kernels than they keep', async () => {
  const options = { threads: 2, offload: 'always' };
  const numbered = (_, number) => compile(`output out: i32[]; out() = ${number}`, options);
  const pipelines = await Promise.all(Array.from({ length: 70 }, numbered));
  for (let pass = 0; pass < 2; pass++) {
    const results = await Promise.all(pipelines.map(async (pipeline) => (await pipeline.run()).out.get()));
    expect(results).toEqual([...pipelines.keys()]);
  }
});
