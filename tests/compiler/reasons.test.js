// What `explain` says of the planner's choices must be true of the plan.

import { readFileSync } from 'node:fs';
import { allocate, compile } from 'ambrotype';

const exampleOf = (name) => readFileSync(new URL(`../../examples/${name}.ambro`, import.meta.url), 'utf8');
const programOf = (body) => `
  input src: u8[w, h]; param r: i32 = 20; output out: u8[w, h]
  let edge = repeat_edge(src)
  ${body}`;

async function explain(source, shape, options) {
  return (await compile(source, options)).explain({ src: await allocate('u8', shape) });
}

const said = ({ reasons }, name, stage) =>
  reasons.find((reason) => reason.name === name && reason.stage === stage)?.description;

test.each(['blur', 'harris', 'kuwahara', 'lanczos_resize', 'local_laplacian'])(
  'the reasons for %s agree with its plan',
  async (name) => {
    const explanation = await explain(exampleOf(name), [64, 48, 4]);
    const { stages, schedule } = explanation;
    for (const stage of stages.filter(({ computed, isBoundary }) => computed !== 'input' && !isBoundary)) {
      const host = stage.computed.replace(/\.\w+$/, '');
      const place = { inline: 'inline', root: 'at root' }[stage.computed] ?? `in the rows of ${host}`;
      const [, chosen, list] = /^is computed (.*?), .*: (.*)\)$/.exec(said(explanation, 'place', stage.name));
      expect([stage.name, chosen]).toEqual([stage.name, place]);
      const costs = new Map(list.split(', ').map((item) => [item.replace(/^\S+ /, ''), parseFloat(item)]));
      expect(costs.get(chosen)).toBe(Math.min(...costs.values()));
    }
    const line = /^out\..*(\n\s+\..*)*/m.exec(schedule)[0];
    const lanes = /vectorize\(\w+, (\d+)\)/.exec(line)?.[1] ?? 1;
    expect(said(explanation, 'block', 'out')).toContain(`blocks of ${lanes} x `);
    expect(line).toContain(`yi, ${/strips of (\d+) rows/.exec(said(explanation, 'tasks', 'out'))[1]})`);
  },
);

test.each([
  ['-r..=r', 'taken as 41 long, whose best exact method is running'],
  ['-1..=1', 'taken as 3 long, whose best exact method is a plain loop'],
])('a window over %s is %s', async (range, words) => {
  const source = programOf(`out(x, y) = sum(edge(x, y + j) for j in ${range})`);
  expect(said(await explain(source, [64, 48]), 'window', 'out')).toBe(`has a window over j, ${words}`);
});

test('a stage that reads across rows is cut into tiles, and a small stage is left to one thread', async () => {
  const transposed = await explain(programOf('out(x, y) = max(edge(y, x), src(x, y))'), [64, 48]);
  expect(said(transposed, 'tasks', 'out')).toMatch(/cut every 64 columns, since it reads across rows$/);
  const small = await explain('input src: u8[4, 4]; output out: u8[4, 4]; out(x, y) = src(x, y)', [4, 4]);
  expect(said(small, 'tasks', 'out')).toBe('has too little work to share among threads');
  expect(small.schedule).not.toContain('parallel');
});

test('a stage with no points has no cost that is not a number', async () => {
  const { reasons } = await explain('input src: u8[w]; output out: u8[0]; f(x) = src(x); out(x) = f(x)', [4]);
  expect(reasons.length).toBeGreaterThan(0);
  expect(JSON.stringify(reasons)).not.toMatch(/nan|inf/i);
});

test.each(['reference', 'out.vectorize(x, 8)'])('the schedule %s has none', async (schedule) => {
  expect((await explain(programOf('out(x, y) = src(x, y)'), [64, 48], { schedule })).reasons).toEqual([]);
});
