// The loop nests of written schedules: those that the tutorial shows, and the facts that it states.

import { readFileSync } from 'node:fs';
import { compile } from 'ambrotype';
import { dedent, expectSameAsReference, grey, noise } from './helpers.js';

const GREYS = [grey(131, 70), grey(17, 260), grey(2, 3), grey(1, 1)];

/** Each `text` block follows its schedule, and that follows its program. */
function tutorialNests() {
  const page = readFileSync(new URL('../../docs/scheduling.md', import.meta.url), 'utf8');
  const blocks = [...page.matchAll(/^```(?:ambro|text)\n([^]*?)^```/gm)].map(([, code]) => code);
  return blocks.flatMap((schedule, index) => {
    if (!schedule.startsWith('schedule')) return [];
    const program = blocks.slice(0, index).findLast((code) => /^output /m.test(code));
    return [[schedule.replace(/\s+/g, ' '), program + schedule, blocks[index + 1]]];
  });
}

test.each(tutorialNests())('the tutorial shows the nest of %s', async (_, source, loops) => {
  const pipeline = await compile(source);
  expect(pipeline.explain(GREYS[0]).loops).toBe(loops);
  await expectSameAsReference(pipeline, source, GREYS);
  expect(pipeline.warnings).toEqual([]);
});

async function nestOf(source, schedule, runs = GREYS) {
  const pipeline = await compile(source, { schedule });
  await expectSameAsReference(pipeline, source, runs);
  return pipeline.explain(runs[0]).loops;
}

const HEAD = 'input src: u8[w, h]; output out: u8[w, h]; let edge = repeat_edge(src)\n';

test('a vectorized loop sinks innermost', async () => {
  const schedule = 'out.split(x, x, lane, 8).reorder(y, lane, x).vectorize(lane)';
  expect(await nestOf(`${HEAD}out(x, y) = 255 - src(x, y)`, schedule)).toBe(dedent`
    for out.x in 0..(w + 7) div 8
      for out.y in 0..h
        compute out, vectorized out.lane by 8
    `);
});

test('of two parallel loops the outer is shared out, unless it is short', async () => {
  const source = 'input src: u8[w, h, 3]; output out: u8[w, h, 3]; out(x, y, c) = src(x, y, c) ^ c';
  const runs = [{ src: noise('u8', [9, 7, 3]) }];
  expect(await nestOf(source, 'out.parallel(x).parallel(y)', runs)).toBe(dedent`
    for out.c in 0..3
      parallel out.y in 0..h
        for out.x in 0..w
          compute out
    `);
  expect(await nestOf(source, 'out.parallel(y).parallel(c)', runs)).toBe(await nestOf(source, 'out.parallel(y)', runs));
});

test('windows slide through a chain, and through resampling', async () => {
  const source = `${HEAD}
    half(x, y) = edge(x, 2 * y) + edge(x, 2 * y + 1)
    soft(x, y) = half(x, y - 1) + half(x, y + 1)
    out(x, y) = (soft(x, y div 2) + soft(x, (y + 1) div 2)) / 8`;
  const loops = await nestOf(source, 'half.store_root().compute_at(out, y); soft.store_root().compute_at(out, y)');
  expect(loops.match(/store .*/g)).toEqual(['store half: u16[w, sliding ring]', 'store soft: u16[w, sliding ring]']);
});

test('a wrapper holds floats if its reader wants nothing else', async () => {
  const schedule = 'edge.wrap(out, held); held.compute_at(out, y)';
  const floats = `${HEAD}out(x, y) = edge(x - 1, y) * 0.3 + edge(x + 1, y) * 0.7`;
  expect(await nestOf(floats, schedule)).toMatch(/store held: f32/);
  expect(await nestOf(`${floats} - (edge(x, y) & 1)`, schedule)).toMatch(/store held: u8/);
});

test('a block of a matrix product is updated in registers', async () => {
  const source = `
    input src: u8[w, h]; output out: i32[h, h]
    product(x, y) = 0
    product(x, y) += src(k, x) * src(k, y) for k in 0..w
    out(x, y) = product(x, y)`;
  const schedule = `
    out.tile(x, y, xi, yi, 8, 4).vectorize(xi).unroll(yi)
    product.compute_at(out, x).vectorize(x).unroll(y)
    product.update(0).reorder(x, y, k).vectorize(x).unroll(y)`;
  expect(await nestOf(source, schedule, [grey(20, 19), grey(3, 2)])).toBe(dedent`
    for out.y in 0..(h + 3) div 4
      for out.x in 0..(h + 7) div 8
        store product: i32[min(h, 8), min(h, 4)]
        compute product, vectorized product.x by 8, unrolled product.y by 4
        update product, vectorized product.x by 8, unrolled product.y by 4, product.k in registers
        compute out, vectorized out.xi by 8, unrolled out.yi by 4
    `);
});
