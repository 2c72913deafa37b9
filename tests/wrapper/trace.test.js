import { allocate, compile } from 'ambrotype';

const BLUR = `
  input  src: u8[w, h]
  output out: u8[w, h]
  let edge = repeat_edge(src)
  blur_x(x, y) = edge(x - 1, y) + edge(x, y) + edge(x + 1, y)
  out(x, y) = (blur_x(x, y - 1) + blur_x(x, y) + blur_x(x, y + 1)) div 9
`;
const grey = (width, height) => ({ data: new Uint8Array(width * height).fill(9), width, height });
const stageOf = ({ stages }, wanted) => stages.find(({ name }) => name === wanted);
const traceBlur = async (schedule, options) => (await compile(BLUR, { schedule })).trace({ src: grey(8, 6) }, options);

// The 8 x 6 = 48 outputs each need 3 points of blur_x, which has 8 x 8 = 64 with a row above and below.
test.each([
  ['blur_x.compute_inline()', { computed: 'inline', computes: 144, loads: 0, mostKept: 0 }],
  ['blur_x.compute_root()', { computed: 'root', computes: 64, loads: 144, mostKept: 64 }],
  ['blur_x.compute_at(out, y)', { computed: 'out.y', computes: 144, loads: 144, mostKept: 24 }],
  // The ring of 3 rows is rounded up to 4.
  ['blur_x.store_root().compute_at(out, y)', { computed: 'out.y', computes: 64, loads: 144, mostKept: 32 }],
  // Four tiles, each with 4 x 5 points.
  ['out.tile(x, y, xi, yi, 4, 3); blur_x.compute_at(out, x)', { computes: 80, loads: 144, mostKept: 20 }],
])('the counts under %s', async (schedule, counts) => {
  const trace = await traceBlur(schedule);
  const region = { min: [0, -1], max: [7, 6] };
  expect(stageOf(trace, 'blur_x')).toMatchObject({ ...counts, points: 64, region, laneTypes: ['u16'] });
  expect(stageOf(trace, 'src').loads).toBe(3 * counts.computes);
  expect(stageOf(trace, 'out')).toMatchObject({ computes: 48, points: 48 });
});

test('a point is loaded only while it is computed and kept', async () => {
  const { stages, events } = await traceBlur('blur_x.store_root().compute_at(out, y)');
  const computed = new Set();
  let rows;
  for (const { kind, point, min, max } of events.filter(({ stage }) => stages[stage].name === 'blur_x')) {
    if (kind === 'keep') rows = [min[1], max[1]];
    if (kind === 'compute') computed.add(point.join());
    if (kind === 'load') expect(computed.has(point.join()) && point[1] >= rows[0] && point[1] <= rows[1]).toBe(true);
  }
  expect(rows).toEqual([3, 6]);
});

test('vectors and tasks are marked', async () => {
  const source = 'output out: i32[8, 6]; out(x, y) = x + y';
  const { events } = (await compile(source, { schedule: 'out.parallel(y, 2).vectorize(x, 4)' })).trace();
  const count = (wanted) => events.filter(({ kind }) => kind === wanted).length;
  expect(['vector', 'task', 'taskEnd'].map(count)).toEqual([12, 3, 3]);
});

test('without points, a whole photo gives its regions', async () => {
  const pipeline = await compile(BLUR, { schedule: 'reference' });
  const trace = pipeline.trace({ src: grey(1000, 700) }, { points: false });
  expect(trace.events.map(({ kind }) => kind)).toEqual(['keep', 'keep']);
  expect(stageOf(trace, 'blur_x').region).toEqual({ min: [0, -1], max: [999, 700] });
});

test('no output is written, even one in the shared memory', async () => {
  const pipeline = await compile(BLUR);
  for (const out of [await allocate('u8', [8, 6]), { ...grey(8, 6), data: new Uint8Array(48) }]) {
    pipeline.trace({ src: grey(8, 6), out });
    expect(Math.max(...out.data)).toBe(0);
  }
});

test('a long trace is refused, and the next call works', async () => {
  const pipeline = await compile(BLUR, { schedule: 'blur_x.compute_root()' });
  const limit = expect.objectContaining({ code: 'limit' });
  expect(() => pipeline.trace({ src: grey(500, 500) }, { maxEvents: 1000 })).toThrow(limit);
  expect(() => pipeline.trace({ src: grey(1, 1) }, { maxEvents: -1 })).toThrow(/maxEvents/);
  expect(pipeline.runSync({ src: grey(8, 6) }).out.get(7, 5)).toBe(9);
  const silent = await compile('output out: f64[100]; out(x) = sum(sqrt(f64(x + k)) for k in 0..2000000000)');
  expect(() => silent.trace()).toThrow(limit);
});

test('explain describes the same stages', async () => {
  const pipeline = await compile(BLUR, { schedule: 'blur_x.compute_root()' });
  const { stages } = pipeline.explain({ src: grey(8, 6) });
  expect(stages.map(({ name, computed }) => `${name} ${computed}`)).toEqual([
    'src input',
    'edge inline',
    'blur_x root',
    'out root',
  ]);
});

test('a stage inside a def can be read by the name that explain gives it', async () => {
  const pipeline = await compile(`
    def twice(f) = { once(x) = f(x) + 1; again(x) = once(x) + 1; again }
    ramp(x) = 10 * x
    let level[0] = twice(ramp)
    let level[1] = twice(level[0])
    output out: i32[2]
    out(x) = level[1].once(x)
  `);
  expect(pipeline.explain().stages.map(({ name }) => name)).toContain('level[1].once');
  expect([...pipeline.runSync().out.data]).toEqual([3, 13]);
});
