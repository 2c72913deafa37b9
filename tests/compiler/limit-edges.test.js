// Each limit holds at the value that the manual gives, in a process with little memory and time.

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { compile } from 'ambrotype';
import { errorOf, grey } from './helpers.js';
import { CASES, COPY, HEAD, LIMITS } from './limit-cases.mjs';

const KILL_AFTER_MS = 180_000;
/** 128 MB of JavaScript heap, and 320 MB for each wasm memory. */
const CAPS = ['--max-old-space-size=128', '--wasm-max-mem-pages=5120'];

const manual = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');
const rows = [...manual.matchAll(/^\| .+ \| ([\d,]+) \| (.+) \|$/gm)].map(([, most, words]) => ({
  most: Number(most.replaceAll(',', '')),
  phrases: words.replaceAll('`', '').split(', *or* '),
}));

let outcomes;

beforeAll(async () => {
  const child = fileURLToPath(new URL('limit-child.mjs', import.meta.url));
  const printed = await new Promise((resolve) => {
    const options = { timeout: KILL_AFTER_MS, killSignal: 'SIGKILL' };
    execFile(process.execPath, [...CAPS, child], options, (error, stdout) => resolve({ error, stdout }));
  });
  const lines = printed.stdout.split('\n').slice(0, -1);
  if (printed.error) throw new Error(`${CASES[lines.length]?.slice(0, 2)} ended the child: ${printed.error}`);
  outcomes = lines.map((line) => JSON.parse(line));
}, 2 * KILL_AFTER_MS);

test.each(CASES.map(([limit, what, , sizes], index) => [limit, what, sizes, index]))(
  '%s: %s',
  (limit, _, sizes, index) => {
    const phrases = rows.filter(({ most }) => most === LIMITS[limit]).flatMap((row) => row.phrases);
    const { at, past, next } = outcomes[index];
    expect(at).toBe(sizes && sizes[0] === undefined ? 'not tried' : 'accepted');
    expect(past).toMatch(/^limit: /);
    expect({ past, isInManual: phrases.some((phrase) => past.includes(phrase)) }).toEqual({ past, isInManual: true });
    expect(next).toEqual([2, 3, 3]);
  },
);

test('every limit has a case', () => {
  // A program meets the limit on instructions before this one, so tests/unit/encode_test.c has it.
  const tested = new Set(['LOCALS', ...CASES.map(([limit]) => limit)]);
  expect([...tested].sort()).toEqual(Object.keys(LIMITS).sort());
});

test("the manual's numbers are the compiler's", () => {
  const inOrder = (numbers) => numbers.sort((a, b) => a - b);
  // Nesting has two rows.
  expect(inOrder(rows.map(({ most }) => most))).toEqual(inOrder([...Object.values(LIMITS), LIMITS.NESTING]));
});

describe('the limits that give other errors', () => {
  const codeOf = async (source, options) => (await errorOf(source, options, grey(1, 1)))?.code;
  const { COORDINATE } = LIMITS;

  test.each([1, -1])('a coordinate of sign %d', async (sign) => {
    const reading = (place) => `${HEAD}param p: i32 = ${sign * place}; f(x) = x; out(x, y) = f(p)`;
    expect(await codeOf(reading(COORDINATE))).toBeUndefined();
    expect(await codeOf(reading(COORDINATE + 1))).toBe('bounds');
  });

  test('the factor of a split', async () => {
    expect(await codeOf(COPY, { schedule: `out.split(x, x, xi, ${COORDINATE})` })).toBeUndefined();
    expect(await codeOf(COPY, { schedule: `out.split(x, x, xi, ${COORDINATE + 1})` })).toBe('schedule');
  });

  test('a stage of over 4 GB', async () => {
    const source = `${HEAD}f(x, y) = f32(x + y); out(x, y) = f(0, 0) + f(32768, 32768)`;
    expect(await codeOf(source, { schedule: 'f.compute_root()' })).toBe('memory');
    expect(await codeOf(COPY)).toBeUndefined();
  });

  test("a caller's own output caps what a program may declare", async () => {
    const pipeline = await compile('output out: u8[60000, 60000]; out(x, y) = 0');
    await expect(pipeline.run({ out: grey(4, 4).src })).rejects.toMatchObject({ code: 'argument' });
  });
});
