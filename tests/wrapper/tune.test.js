import { allocate, compile } from 'ambrotype';
import { paint } from './helpers.js';

const BLUR = `input src: u8[w, h, ch]; output out: u8[w, h, ch]
  let edge = repeat_edge(src)
  rows(x, y, c) = edge(x - 1, y, c) + edge(x, y, c) + edge(x + 1, y, c)
  out(x, y, c) = (rows(x, y - 1, c) + rows(x, y, c) + rows(x, y + 1, c)) / 9`;

const src = paint(await allocate('u8', [300, 200, 4]));
const expected = Buffer.from((await compile(BLUR, { schedule: 'reference' })).runSync({ src }).out.data);

test("a poor schedule is replaced, for this pipeline and these layouts, and the caller's buffers stay as they are", async () => {
  const [pipeline, twin] = [
    await compile(BLUR, { schedule: 'reference' }),
    await compile(BLUR, { schedule: 'reference' }),
  ];
  const planar = { src: await allocate('u8', [30, 20, 4], { layout: 'planar' }) };
  const [before, planarBefore] = [pipeline.explain({ src }).schedule, pipeline.explain(planar).schedule];
  const srcBefore = Buffer.from(src.data);
  const fractions = [];

  const schedule = await pipeline.tune(
    { src, out: src },
    { budgetMs: 700, onProgress: (part) => fractions.push(part) },
  );
  expect(srcBefore.equals(src.data)).toBe(true);
  expect(schedule).toMatch(/vectorize/);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect(fractions.indexOf(1)).toBe(fractions.length - 1);
  expect(pipeline.explain({ src }).schedule).toBe(schedule);
  expect([twin.explain({ src }).schedule, pipeline.explain(planar).schedule]).toEqual([before, planarBefore]);
  expect(expected.equals((await pipeline.run({ src })).out.data)).toBe(true);
  expect(expected.equals((await (await compile(BLUR, { schedule })).run({ src })).out.data)).toBe(true);
});

test('with no budget it still gives a schedule that works', async () => {
  const out = { data: new Uint8Array(expected.length), width: 300, height: 200 };
  const schedule = await (await compile(BLUR)).tune({ src, out }, { budgetMs: 0 });
  expect(out.data.some((value) => value > 0)).toBe(false);
  expect(expected.equals((await compile(BLUR, { schedule })).runSync({ src }).out.data)).toBe(true);
});

test('runs go on during the search, and an abort leaves the schedule as it was', async () => {
  const pipeline = await compile(BLUR, { schedule: 'reference' });
  const before = pipeline.explain({ src }).schedule;
  const controller = new AbortController();
  const tuning = pipeline.tune({ src }, { budgetMs: 600_000, signal: controller.signal });
  expect(expected.equals((await pipeline.run({ src })).out.data)).toBe(true);
  controller.abort('enough');
  await expect(tuning).rejects.toBe('enough');
  expect(pipeline.explain({ src }).schedule).toBe(before);
});
