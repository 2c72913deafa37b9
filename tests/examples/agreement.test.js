// Each example gives what the interpreter gives, and the same bits under 'auto' as under 'reference'.

import { readFileSync } from 'node:fs';
import { compile } from 'ambrotype';
import { EXAMPLES, PHOTO_EXAMPLES, argumentsFor, sourceOf } from './arguments.js';
import { expectAsInterpreted, run } from './harness.js';

const NEED_COLOUR = ['harris'];
const bytesOf = ({ data }) => Buffer.from(data.buffer, data.byteOffset, data.byteLength);

async function runBothWays(name, args) {
  const out = await run(name, args, { schedule: 'auto' });
  const reference = await run(name, args, { schedule: 'reference' });
  expect(Buffer.compare(bytesOf(out), bytesOf(reference))).toBe(0);
  return out;
}

test.each(EXAMPLES)('%s agrees with the interpreter', async (name) => {
  // A pixel of conv_layer is a thousand products, and the interpreter is slow.
  const args = name === 'conv_layer' ? argumentsFor(name, 11, 6) : argumentsFor(name, 35, 19);
  expectAsInterpreted(name, args, await runBothWays(name, args));
});

test.each(EXAMPLES)('%s is the same under both schedules on an image of many strips', async (name) => {
  await runBothWays(name, argumentsFor(name, 301, 203, 3));
});

describe.each(PHOTO_EXAMPLES)('%s', (name) => {
  test('takes a single pixel', async () => {
    const args = argumentsFor(name, 1, 1);
    expect((await runBothWays(name, args)).shape[0]).toBe(1);
  });

  test('treats grey as three equal channels, or says that it needs colour', async () => {
    const { src } = argumentsFor(name, 23, 17, 1);
    if (NEED_COLOUR.includes(name)) {
      await expect(run(name, { src })).rejects.toMatchObject({ code: 'require' });
      return;
    }
    const tripled = Uint8Array.from({ length: 3 * src.data.length }, (_, i) => src.data[Math.floor(i / 3)]);
    const colour = await run(name, { src: { ...src, data: tripled, channels: 3 } });
    const grey = await runBothWays(name, { src });
    expect([...grey.data]).toEqual([...colour.data].filter((_, i) => i % 3 === 0));
  });
});

test.each(EXAMPLES)('%s is listed, and compiles with no schedule and no warning', async (name) => {
  expect(readFileSync(new URL('../../examples/README.md', import.meta.url), 'utf8')).toContain(`(${name}.ambro)`);
  expect(sourceOf(name)).not.toMatch(/^schedule/m);
  expect((await compile(sourceOf(name))).warnings).toHaveLength(0);
});

describe('params', () => {
  const PARAM = /^param +(\w+): \w+ = \S+ in (\S+)\.\.=(\S+)/gm;
  const paramsOf = (name) => [...sourceOf(name).matchAll(PARAM)];

  test.each(EXAMPLES)('of %s all have a default and a range', (name) => {
    expect(paramsOf(name)).toHaveLength(sourceOf(name).match(/^param/gm)?.length ?? 0);
  });

  const ends = PHOTO_EXAMPLES.flatMap((name) =>
    paramsOf(name).flatMap(([, param, ...range]) => range.map((end) => [name, param, Number(end)])),
  );
  test.each(ends)('%s is right with %s at %d', async (name, param, end) => {
    const args = { ...argumentsFor(name, 21, 14), [param]: end };
    expectAsInterpreted(name, args, await runBothWays(name, args));
  });
});
