// Programs that the seeded C tests found, as a user would write them.

import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { valuesOf } from '../wrapper/helpers.js';
import { errorOf, noise } from './helpers.js';

const programOf = (from, to, body) => `input a: ${from}[n]; output out: ${to}[n]\n${body}`;

describe.each(['auto', 'reference'])("under '%s'", (schedule) => {
  test.each([
    ['u32', 'lut(i32(a(x) * 2654435761))'],
    ['i64', 'lut(i32(a(x) * 256))'],
    ['i64', 'lut(i32(i64(1000) % min(a(x), 3)))'],
  ])('an index made from any %s, as in %s, is refused', async (type, read) => {
    const source = programOf(type, 'u8', `input lut: u8[256]; out(x) = ${read}`);
    const error = await errorOf(source, { schedule }, { a: noise(type, [40]), lut: new Uint8Array(256) });
    expect(error?.code).toBe('bounds');
  });

  test.each([
    ['u32', 'u8', 'input lut: u8[256]; out(x) = lut(i32((a(x) * 2654435761) >> 24))'],
    ['u8', 'i32', 'f(x) = a(x) * 2; out(x) = argmin(f(x + q) for q in 0..0)[0] + a(x)'],
    ['u8', 'f32', 'out(x) = { let least = min(f32(a(x)), -0.0); least * least }'],
  ])('%s to %s: %s', async (from, to, body) => {
    const source = programOf(from, to, body);
    const args = { a: noise(from, [40]), ...(body.includes('lut') && { lut: noise('u8', [256]) }) };
    const { out } = (await compile(source, { schedule })).runSync(args);
    expect(valuesOf(out)).toEqual([...interpret(source, args).out.toArray()]);
  });
});
