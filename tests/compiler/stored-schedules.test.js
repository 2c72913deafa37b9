// People keep schedule text, and it names stages inside the standard modules. What a release wrote must go on working.

import { readFileSync } from 'node:fs';
import { compile } from 'ambrotype';
import { mustAgree, residentArguments, withArguments } from '../race/arguments.mjs';
import { WORKLOADS } from '../race/workloads.mjs';

const EXTENTS = { w: 75, h: 51, n: 5, m: 3, rows: 37, cols: 43, size: 5, count: 3, depth: 6, filters: 9 };
/** Its chroma covers only whole pairs of pixels. */
const EXTENTS_OF_NV12 = { w: 74, h: 50, 'w div 2': 37, 'h div 2': 25 };
/** The photo's values would make these results one flat colour. */
const FORMULAS = {
  'examples/demosaic': { raw: '(i * i) % 4093' },
  'programs/distance': { src: 'i % 211 ? 200 : 0' },
  'programs/convolve': { kernel: '(1 + i % 4) / 40' },
  'programs/perspective': { m: '[0.9, 0.15, -4, -0.08, 1.05, 3, 0.0002, 0.0005, 1][i]' },
};
const PARAMS = { 'examples/mandelbrot': { width: EXTENTS.w, height: EXTENTS.h } };

function givenFor(name, { inputs }, channels) {
  const extents = name === 'programs/nv12' ? EXTENTS_OF_NV12 : { ...EXTENTS, ch: channels };
  const buffers = inputs.map((input) => {
    const shape = input.extents.map((text, dimension) => input.fixed[dimension] ?? extents[text]);
    return [input.name, { shape, of: FORMULAS[name]?.[input.name] }];
  });
  return { ...Object.fromEntries(buffers), ...PARAMS[name] };
}

const textOf = (file) => readFileSync(new URL(file, import.meta.url), 'utf8');
/** A schedule belongs with the program that it was made for, and these have since been rewritten. */
const SOURCES = { 'examples/mandelbrot': textOf('mandelbrot-0.2.0.ambro') };

const [, ...entries] = textOf('schedules-0.2.0.txt').split(/^== /m);
const STORED = entries.map((entry) => {
  const [heading, ...lines] = entry.split('\n');
  const channels = heading.match(/ch=(\d)/)?.[1];
  return { heading, name: heading.split(' ')[0], channels: Number(channels), schedule: lines.join('\n') };
});

test.each(STORED)('$heading from 0.2.0 gives the pixels of the reference', async ({ name, channels, schedule }) => {
  const source = SOURCES[name] ?? WORKLOADS.find((workload) => workload.name === name).source;
  const pipelines = [await compile(source, { schedule }), await compile(source, { schedule: 'reference' })];
  const given = givenFor(name, pipelines[1].signature, channels);
  await withArguments(residentArguments({ source, options: { schedule: 'reference' } }, given), (args) => {
    mustAgree(pipelines, args, 'the pixels differ');
    expect(new Set(args.out.data).size).toBeGreaterThan(1);
  });
});

describe('a schedule that names a stage which the standard library no longer has', () => {
  const OUTDATED = JSON.parse(textOf('standard-schedules-0.2.0.json'));
  const src = { data: Uint8Array.from({ length: 64 * 48 * 3 }, (_, at) => at * 37), width: 64, height: 48 };

  test.each(OUTDATED)('gives way to the automatic one for $name', async ({ source, schedule }) => {
    const { out: wanted } = await (await compile(source, { schedule: 'reference' })).run({ src });
    for (const pipeline of [await compile(source, { schedule }), await compile(`${source}\nschedule {\n${schedule}\n}`)]) {
      expect((await pipeline.run({ src })).out.data).toEqual(wanted.data);
      const told = pipeline.warnings.filter(({ message }) => message.includes("'auto' replaces the schedule"));
      expect(told).toHaveLength(1);
    }
  });

  test.each(['ot', 'out.inner'])("is not one that misnames the program's own stage as %s", async (name) => {
    const refusal = compile(OUTDATED[0].source, { schedule: `${name}.compute_root()` });
    await expect(refusal).rejects.toMatchObject({ code: 'name' });
  });
});
