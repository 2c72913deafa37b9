// For each limit, programs at it and just past it. limit-child.mjs runs them.

import { readFileSync } from 'node:fs';

const headers = ['support/limits.h', 'abi.h'].map((name) => new URL(`../../src/${name}`, import.meta.url));
const definitions = headers.flatMap((url) => [...readFileSync(url, 'utf8').matchAll(/MAX_(\w+) = (.+?),/g)]);

/** The compiler's limits, by their names without `MAX_`. */
export const LIMITS = Object.fromEntries(definitions.map(([, name, value]) => [name, Function(`return ${value}`)()]));

export const HEAD = 'input src: u8[w, h]; output out: u8[w, h]; let edge = repeat_edge(src)\n';
export const COPY = `${HEAD}out(x, y) = edge(x + 1, y)`;
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const defining = (expression) => `${HEAD}out(x, y) = ${expression}`;

/** Stages `f[1]` to `f[count]`, each defined in terms of `f[j - 1]`. */
export const chain = (count, step) =>
  `${HEAD}let f[0] = edge\nfor j in 1..=${count} { f[j](x, y) = ${step} }\nout(x, y) = f[${count}](x, y)`;

/** A block that applies `step` to `v[j]`, `count` times over. */
const repeated = (count, first, step) =>
  `{ let v[0] = ${first}; for j in 0..${count} { let v[j + 1] = ${step} }; v[${count}] }`;

/** Many different terms in `i` and `j`, a hundred to a group so that nothing is deep. */
const groups = (count, term) =>
  defining(`{ let g[0] = 0
    for i in 0..${count} { let g[i + 1] = g[i] ^ ${repeated(100, '0', `v[j] ^ ${term}`)} }
    g[${count}] }`);

const tupleOf = (count, make) => `(${times(count, make)})`;
const beside = (text) => ({ source: `${COPY}\n${text}`, schedule: 'reference' });
const scheduled = (schedule) => ({ source: COPY, schedule });
const empty = (width) => ({ data: new Uint8Array(0), shape: [width, 0], stride: [1, width] });

/** Names that all have one hash, so that each search passes them all. */
const colliding = (index) => times(14, (bit) => ((index >> bit) & 1 ? 'Aa' : 'BB')).join('');

/**
 * `[limit, what, make, sizes]`. `make(size)` gives a source, or one with options and `args`. The sizes are
 * one that is accepted and one that is not: by default, the limit and one more. Where a program cannot
 * choose the count to the unit, they lie either side of it, and where that takes seconds there is only the second.
 */
export const CASES = [
  ['SOURCE_BYTES', 'a program', (n) => COPY.padEnd(n)],
  ['SOURCE_BYTES', 'a schedule', (n) => scheduled(' '.repeat(n))],
  ['SOURCE_BYTES', 'a module', (n) => ({ source: `import "m"\n${COPY}`, modules: { m: ' '.repeat(n) } })],
  ['TOKEN_BYTES', 'a name', (n) => beside(`let ${'a'.repeat(n)} = 1`)],
  ['TOKEN_BYTES', 'a number', (n) => beside(`let a = ${'0.'.padEnd(n, '3')}`)],
  ['TOKEN_BYTES', 'a message', (n) => beside(`require(true, "${'a'.repeat(n - 2)}")`)],
  ['TABLE_ENTRIES', 'a table', (n) => defining(`[${times(n, (k) => (k * k) % 251)}]((x * y) & 4095)`)],
  ['NESTING', 'brackets', (n) => defining(`${'('.repeat(n - 1)}x${')'.repeat(n - 1)}`)],
  [
    'NESTING',
    'imports',
    (n) => ({
      source: `import "m0"\n${COPY}`,
      modules: Object.fromEntries(times(n, (k) => [`m${k}`, k < n - 1 ? `import "m${k + 1}"` : ''])),
    }),
  ],
  [
    'EXPANSION_DEPTH',
    'defs',
    (n) =>
      beside(`def f2() = 0\n${times(n - 3, (k) => `def f${k + 3}() = f${k + 2}()\n`).join('')}let a = f${n - 1}()`),
  ],
  ['EXPANSION_STEPS', 'a for', (n) => beside(`for j in 0..${n} { }`), [199_990, 200_001]],
  ['DECLARATIONS', 'params', (n) => beside(times(n - 2, (k) => `param p${k}: u8 = 0\n`).join(''))],
  ['ARGUMENTS', 'min', (n) => defining(`min(${times(n, () => 'x')})`)],
  ['TUPLE_SIZE', 'a tuple', (n) => defining(`${tupleOf(n, () => 'x')}[0]`)],
  ['STAGES', 'a family', (n) => beside(`for j in 3..${n} { f[j](x) = j }`)],
  ['UPDATES', 'one stage', (n) => beside(`f(x) = 0\nfor j in 0..${n} { f(x) += j }`)],
  [
    'DIMENSIONS',
    'a buffer',
    (n) => beside(`output more: u8[${times(n, () => 1)}]; more${tupleOf(n, (d) => `d${d}`)} = 0`),
  ],
  ['STAGE_DIMENSIONS', 'a stage', (n) => beside(`f${tupleOf(n, (d) => `d${d}`)} = 0`)],
  ['STAGE_DIMENSIONS', 'a for', (n) => defining(`sum(x for ${times(n, (k) => `i${k} in 0..2`)})`)],
  ['EXPRESSION_DEPTH', 'square roots', (n) => beside(`param p: f32 = 0; let a = ${repeated(n, 'p', 'sqrt(v[j])')}`)],
  [
    'RANGE_DEPTH',
    'four stages',
    (n) => ({
      source: `${HEAD}f[0](x) = x
        for i in 1..=4 { f[i](x) = ${repeated(n, 'f[i - 1](x)', 'v[j] ^ (j + 1)')} }
        out(x, y) = edge(f[4](x), y)`,
      schedule: 'reference',
    }),
    [495, 501],
  ],
  [
    'EXPRESSION_NODES',
    'choices of tuples',
    (n) =>
      beside(`let t = ${tupleOf(64, (k) => `w * ${k + 2}`)}; let u = ${tupleOf(64, () => 'h')}
      for j in 1..${n} { let v[j] = w < j ? t : u }`),
    [undefined, 15_700],
  ],
  [
    'DEFINITION_NODES',
    'many terms',
    (n) => ({ source: groups(n, '(x * (i * 100 + j + 2))'), schedule: 'reference' }),
    [195, 201],
  ],
  [
    'INLINED_STEPS',
    'a sum of sums',
    (n) => ({
      source: `${HEAD}f(x, y) = sum(edge(x + i, y) for i in 0..1000)
        out(x, y) = sum(f(x, y + j) for j in 0..${n})`,
      schedule: 'out.unroll(x, 1)',
      args: { src: empty(0) },
    }),
    [10_000, 10_001],
  ],
  ['SCHEDULE_STEPS', 'a condition', (n) => scheduled(`out.specialize(maximum(i & w for i in 0..${n}) > 0)`)],
  ['LOOPS', 'splits', (n) => scheduled(`for j in 0..${n} { out.unroll(x, 1) }`), [15, 16]],
  [
    'LOOP_DEPTH',
    'stages inside one another',
    (n) => ({
      source: chain(n, 'f[j - 1](x + 1, y + 1) ^ f[j - 1](x, y)'),
      schedule: `f[${n}].compute_at(out, x); for j in 1..${n} { f[j].compute_at(f[j + 1], x) }`,
      args: { src: empty(0) },
    }),
    [295, 305],
  ],
  ['VECTOR_LANES', 'a vector', (n) => scheduled(`out.vectorize(x, ${n})`)],
  ['UNROLLED_COPIES', 'a loop', (n) => scheduled(`out.unroll(x, ${n})`)],
  [
    'FUNCTION_VALUES',
    'wide arithmetic',
    (n) => ({ source: defining(repeated(n, 'f32(x + y)', 'sqrt(v[j])')), schedule: 'out.vectorize(x, 1024)' }),
    [330, 400],
  ],
  [
    'MODULE_VALUES',
    'wide stages',
    (n) => ({
      source: `${HEAD}let f[0] = edge
        for i in 1..=${n} { f[i](x, y) = ${repeated(300, 'f32(f[i - 1](x, y) + x)', 'sqrt(v[j])')} }
        out(x, y) = f[${n}](x, y)`,
      schedule: `for i in 1..=${n} { f[i].compute_root().vectorize(x, 1024) }`,
    }),
    [undefined, 8],
  ],
  [
    'PARAMETERS',
    'stages in one loop',
    (n) => ({
      source: `${HEAD}for j in 0..${n} { f[j](x, y) = edge(x, y) ^ j }
        out(x, y) = ${repeated(n, '0', 'v[j] ^ f[j](x + j, y + j)')}`,
      schedule: `out.parallel(y, 8); for j in 0..${n} { f[j].compute_at(out, y) }`,
    }),
    [300, 900],
  ],
  [
    'TRACED_READS',
    'many reads',
    (n) => ({ source: groups(n, 'src(i, j)'), schedule: 'reference', traces: true, args: { src: empty(0) } }),
    [50, 51],
  ],
  [
    'ARENA_BYTES',
    'long messages',
    (n) => beside(`for j in 0..${n} { require(true, "${'a'.repeat(990)}") }`),
    [undefined, 65_000],
  ],
  [
    'WORK',
    'names with one hash',
    (n) => beside(`${times(n, (k) => `let ${colliding(k)} = 0\n`).join('')}`),
    [undefined, 14_000],
  ],
  [
    'WORK',
    'the places of many checks',
    (n) => beside(`${' '.repeat(1e6)}for j in 0..${n} { require(true, "") }`),
    [undefined, 900],
  ],
  ['WORK', 'specializations', (n) => scheduled(`for j in 0..${n} { out.specialize(w == j) }`), [undefined, 15_000]],
  [
    'WORK',
    'directives',
    (n) => scheduled(`for j in 0..${n} { out${`.reorder(x, y${' '.repeat(1000)})`.repeat(90)} }`),
    [1000, 1200],
  ],
  ['COORDINATE', 'an input', (n) => ({ source: COPY, args: { src: empty(n) } })],
  ['COORDINATE', 'an output', (n) => beside(`param n: i32 = ${n}; output more: u8[n, 0]; more(x, y) = 0`)],
  ['COORDINATE', 'a boundary', (n) => beside(`param n: i32 = ${n}; let wide = repeat_edge(edge, n)`)],
];
