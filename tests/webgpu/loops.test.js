import { compile } from 'ambrotype';
import { grey } from '../compiler/helpers.js';
import { ENDLESS, SPREAD } from '../compiler/iterations.js';
import { photo } from '../image/helpers.js';
import { FILTERS, checkAgreement, picturesFrom } from '../race/filters/index.mjs';
import { expectSameAsWasm } from './helpers.js';

test('an iteration ends once nothing changes', async () => {
  await expectSameAsWasm(SPREAD, grey(90, 70));
  await expectSameAsWasm(SPREAD, grey(90, 70), { region: { top: 3, height: 2 } });
});

test('one that never settles can be aborted, and the next run works', async () => {
  const pipeline = await expectSameAsWasm(ENDLESS, { ...grey(9, 7), turns: 37 });
  const run = pipeline.run({ ...grey(9, 7), turns: 2 ** 31 - 1 }, { signal: AbortSignal.timeout(50) });
  await expect(run).rejects.toMatchObject({ name: 'TimeoutError' });
  await expectSameAsWasm(ENDLESS, { ...grey(9, 7), turns: 2 });
});

test.each([
  'out(x, y) = sum(1 for i in 0..2000000000 while i * i < src(x, y))',
  'f(x, y, c) = 0; f(x, y, i & 1) = i for i in 0..2000000000 while f(x, y, 0) < src(x, y); out(x, y) = f(x, y, 1)',
])('a loop is left: %s', async (body) => {
  await expectSameAsWasm(`input src: u8[w, h]; output out: i32[w, h]; ${body}`, grey(9, 7));
});

test.each(['canny', 'distance', 'palette_dither', 'ray_marcher'])('%s matches the usual algorithm', async (name) => {
  const pictures = picturesFrom(await photo(60, 40));
  const filter = FILTERS[name];
  const { out } = await (await compile(filter.source, { target: 'webgpu' })).run(filter.args(pictures));
  checkAgreement(filter, out.data, filter.plain(pictures));
});
