// One awkward program, for the refusals, the types and the header of its export.

import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../wrapper/helpers.js';
import { Host } from './direct.js';
import { BUILD_TIMEOUT_MS, exportFolder, refusalOf } from './helpers.js';

const { build, execute, inFolder, node } = exportFolder();

const NAME = "2 d'é*";
const TEXT = "*/ `${x}` '%s' ??/ </script> é \u2028";
const SOURCE = `
  input  __proto__: i16[w, h]
  input  class: f32[w /* one for each
                         column */ + 0]
  param  int: u8 = 3
  param  constructor: f32 = 0.1 in 0.1..0.3
  param  big: u64 = 1 in 1..=0x7000000000000000
  param  count: u32 = 5
  param  on: bool = true
  param  shift: i32 = 0
  param  rounds: i32 = 1
  output default: i16[w, h]
  output other: i16[w, h + shift]
  output total: f64[]
  require(h != 7, "${TEXT}")
  default(x, y) = __proto__(x + shift, y) + int + (on ? 1 : 0)
  other(x, y) = sum(((x + k) * (y - k)) & 1 for k in 0..rounds)
  total() = f64(big) + f64(count) + f64(constructor * class(0))`;

let built;
beforeAll(async () => (built = await build(NAME, SOURCE, { output: 'odd' })), BUILD_TIMEOUT_MS);

const grid = (w = 3, h = 2) => ({ data: new Int16Array(w * h).map((_, at) => at), shape: [w, h], stride: [1, w] });
const row = (w = 3) => ({ data: new Float32Array(w).fill(10), shape: [w], stride: [1] });
const given = (changes) => ({ ['__proto__']: grid(), class: row(), ...changes });
const shared = grid(6);
const half = (offset) => ({ data: shared.data, shape: [3, 2], stride: [2, 6], offset });

describe('the loader', () => {
  test.each([
    {},
    { int: 255, constructor: 0.2, big: 2n ** 62n, count: 2 ** 32 - 1, on: false },
    { default: half(0), other: half(1), total: new Float64Array(1) },
  ])('gives what the library gives, case %#', async (changes) => {
    const values = (outputs) => Object.entries(outputs).map(([name, { shape, data }]) => [name, shape, [...data]]);
    const expected = values(await built.library.run(given(changes)));
    shared.data.fill(0);
    expect(values(await built.exported.run(given(changes)))).toEqual(expected);
    expect(built.exported.signature).toEqual(built.library.signature);
  });

  test.each([
    ['no object', 'argument', null],
    ['a missing input', 'argument', { class: row() }],
    ['an unknown name', 'argument', given({ klass: 1 })],
    ['a wrong element type', 'argument', given({ class: new Float64Array(3) })],
    ['a wrong count of dimensions', 'argument', given({ ['__proto__']: new Int16Array(6) })],
    ['too little data', 'argument', given({ class: { ...row(), stride: [2] } })],
    ['an extent that does not match', 'argument', given({ class: row(4) })],
    ['a param outside its type', 'argument', given({ int: 256 })],
    ['a param outside its range', 'argument', given({ constructor: 0.3 })],
    ['a number for a bool', 'argument', given({ on: 1 })],
    ['an output of the wrong shape', 'argument', given({ other: grid(2, 3) })],
    ['an output that overlaps itself', 'argument', given({ other: { ...grid(), stride: [1, 2] } })],
    ['outputs that overlap', 'argument', given({ default: half(1), other: half(1) })],
    ['a require', 'require', given({ ['__proto__']: grid(3, 7) })],
    ['a read out of bounds', 'bounds', given({ shift: -2 })],
    ['a huge extent', 'limit', given({ shift: 2 ** 30 })],
    ['an option of the wrong kind', 'argument', given(), { signal: 1 }],
  ])('refuses %s as the library does', async (_, code, args, options = {}) => {
    const expected = await refusalOf(() => built.library.run(args, options));
    expect(expected.code).toBe(code);
    expect(await refusalOf(() => built.exported.run(args, options))).toEqual(expected);
    expect(() => built.exported.runSync(args, options)).toThrow(built.loader.AmbrotypeError);
  });

  test('refuses what no memory could hold, and goes on working', async () => {
    const wide = { data: new Int16Array(3), shape: [3, 2 ** 30 - 1], stride: [1, 0] };
    expect(await refusalOf(() => built.exported.run(given({ ['__proto__']: wide })))).toMatchObject({ code: 'memory' });
    expect(built.exported.runSync(given()).default.get(2, 1)).toBe(9);
  });

  test(
    'names a stage that no memory could hold, as the library does',
    async () => {
      const { exported, library } = await build(
        'far',
        `param n: i32; output out: f32[1]; f(x, y) = f32(x) * y; out(x) = f(0, 0) + f(n, n)
         schedule { f.compute_root() }`,
      );
      const refusal = await refusalOf(() => exported.run({ n: 99_999 }));
      expect(refusal.message).toContain("40000000000 bytes of the stage 'f'");
      expect(refusal).toEqual(await refusalOf(() => library.run({ n: 99_999 })));
    },
    BUILD_TIMEOUT_MS,
  );

  test('lets timers run during a long run, stops at an abort, and then serves the queue', async () => {
    const controller = new AbortController();
    const fractions = [];
    const onProgress = (fraction) => {
      if (fractions.push(fraction) === 3) setTimeout(() => controller.abort('enough'));
    };
    // Whole, it would take many minutes.
    const long = given({ ['__proto__']: grid(3, 2_000_000), rounds: 100_000 });
    const runs = [built.exported.run(long, { signal: controller.signal, onProgress }), built.exported.run(given())];
    await expect(runs[0]).rejects.toBe('enough');
    expect((await runs[1]).default.get(2, 1)).toBe(9);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.at(-1)).toBeLessThan(1);
  });

  test('says why it cannot load a module', async () => {
    const codeOf = async (wasm) => (await refusalOf(() => built.loader.load(wasm))).code;
    const empty = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
    const wrong = [new URL('gone.wasm', import.meta.url), empty, Buffer.from('<html>'), 42];
    expect(await Promise.all(wrong.map(codeOf))).toEqual(['io', 'format', 'format', 'argument']);
  });

  test('finds its oddly named module, and its memory stays level over runs, refusals and aborts', async () => {
    const script = `
      const memories = [];
      WebAssembly.Memory = class extends WebAssembly.Memory { kept = memories.push(this) };
      const pipeline = await (await import(${JSON.stringify(`./odd/${NAME}.js`)})).load();
      const args = (w, h) => ({ ['__proto__']: { data: new Int16Array(w * h), width: w, height: h }, class: new Float32Array(w) });
      const sizes = [];
      for (let round = 0; round < 6; round++) {
        const stop = () => { throw new Error('stop'); };
        const runs = Array.from({ length: 300 }, (_, at) => pipeline.run(args(1 + at, 1 + at % 50), at % 5 ? {} : { onProgress: stop }));
        const outcomes = await Promise.allSettled(runs);
        sizes.push([memories.length, memories[0].buffer.byteLength, outcomes.filter(({ value }) => value).length].join());
      }
      console.log(JSON.stringify(sizes));`;
    const sizes = JSON.parse(await node('--input-type=module', '--eval', script));
    expect(sizes).toEqual(Array(6).fill(expect.stringMatching(/^1,\d+,234$/)));
    expect(new Set(sizes).size).toBe(1);
  });
});

describe('the function', () => {
  const PARAMS = { int: 3, constructor: 0.1, big: 1n, count: 5, on: 1, shift: 0, rounds: 1 };
  const scalar = () => ({ data: new Float64Array(1), shape: [], stride: [] });
  const listOf = (changes) =>
    Object.values({ src: grid(), row: row(), ...PARAMS, first: grid(), second: grid(), total: scalar(), ...changes });

  test('has no imports but those documented, and leaves no static data in the memory', () => {
    const imports = WebAssembly.Module.imports(built.module).map(({ module, name }) => `${module}.${name}`);
    expect(imports.sort()).toEqual(['host.free', 'host.malloc', 'host.memory']);
    const host = new Host(built.module, 65536);
    expect([host.exports.format.value, host.run(...listOf())]).toEqual([1, 0]);
    expect(new Uint8Array(host.memory.buffer, 0, 65536).every((byte) => byte === 0)).toBe(true);
  });

  test.each([
    [0, 'the ends of ranges', { int: 255, big: 0x7000000000000000n, count: 2 ** 32 - 1, on: 0 }],
    [0, 'outputs that interleave', { first: half(0), second: half(1) }],
    [0, 'strides that weave', { first: { ...grid(9), shape: [3, 2], stride: [2, 3] } }],
    [0, 'lanes of 0, as from current Halide', { src: { ...grid(), lanes: 0 }, first: { ...grid(), lanes: 0 } }],
    [-1, 'a null descriptor', { row: 0 }],
    [-1, 'a wrong count of dimensions', { row: { ...row(), shape: [3, 1], stride: [1, 3] } }],
    [-2, 'a wrong kind of element', { row: { ...row(), data: new Int32Array(3) } }],
    [-2, 'a wrong size of element', { total: { ...scalar(), bits: 32 } }],
    [-2, 'elements that are vectors', { src: { ...grid(), lanes: 2 } }],
    [-3, 'a min', { src: { ...grid(), min: 1 } }],
    [-4, 'a negative extent', { src: { ...grid(), shape: [3, -1] } }],
    [-4, 'an output of the wrong shape', { second: grid(2, 3) }],
    [-5, 'a buffer past the end of the memory', { first: { ...grid(), stride: [1, 2 ** 31 - 1] } }],
    [-5, 'a buffer below its start', { src: { ...grid(), stride: [1, -(2 ** 31)] } }],
    [-6, 'a u8 of 256', { int: 256 }],
    [-6, 'a u8 of -1', { int: -1 }],
    [-6, 'the end that a range leaves out', { constructor: 0.3 }],
    [-6, 'NaN', { constructor: NaN }],
    [-6, 'a u64 with its top bit set', { big: 2n ** 63n }],
    [-6, 'a bool of 2', { on: 2 }],
    [-7, 'strides of 0', { first: { ...grid(), stride: [0, 0] } }],
    [-7, 'rows that overlap', { first: { ...grid(9), shape: [3, 2], stride: [2, 4] } }],
    [-7, 'outputs that share an element', { first: half(0), second: { ...half(1), stride: [1, 6] } }],
  ])('gives %d for %s', (code, _, changes) => {
    const args = listOf(changes);
    const contents = () => args.map(({ data }) => data?.join());
    const before = contents();
    const host = new Host(built.module);
    expect([host.run(...args), host.live.size]).toEqual([code, 0]);
    expect(String(contents()) === String(before)).toBe(code !== 0);
  });

  test('answers a query without any host, but refuses a run with only some', () => {
    const host = new Host(built.module);
    const blank = { ...grid(0, 0), stride: [0, 0] };
    const query = listOf({ first: blank, second: blank }).map((arg) => (arg.data ? host.describe(arg, 0) : arg));
    expect(host.exports.run(...query)).toBe(0);
    expect(host.read(query.at(-2))).toEqual({ shape: [3, 2], stride: [1, 3] });
    expect(host.exports.run(...query.with(-1, host.describe(scalar(), host.allocate(8))))).toBe(-5);
  });

  test('works at addresses above 2 GB', () => {
    const first = grid();
    expect([new Host(built.module, 2 ** 31 - 16).run(...listOf({ first })), ...first.data]).toEqual([
      0, 4, 5, 6, 7, 8, 9,
    ]);
  });

  test('takes a buffer that ends where the memory does', () => {
    const host = new Host(built.module, 65536);
    const args = listOf().map((arg) => (arg.data ? host.describe(arg, host.put(arg.data)) : arg));
    host.memory.grow(8);
    const address = host.memory.buffer.byteLength - grid().data.byteLength;
    const last = host.describe(grid(), address);
    expect(host.exports.run(...args.with(0, last).with(-3, last))).toBe(0);
    expect([...host.take(grid().data, address)]).toEqual([4, 4, 4, 4, 4, 4]);
  });

  test("has a header that compiles as C and C++, and keeps the program's text", async () => {
    const host = new Host(built.module);
    const code = host.run(...listOf({ src: grid(3, 7) }));
    const main = `#include <stdio.h>\n#include "odd.h"\n#include "odd.h"
      int main(void) { return fputs(program_2_d____message(${code}), stdout) < 0; }`;
    writeFileSync(inFolder('odd.h'), readFileSync(inFolder('odd', `${NAME}.h`)));
    writeFileSync(inFolder('main.c'), main);
    const strict = ['-Wall', '-Wextra', '-pedantic', '-Werror', '-Wno-attributes', 'main.c'];
    await Promise.all([execute('cc', '-std=c11', ...strict), execute('em++', '-fsyntax-only', '-xc++', ...strict)]);
    const { message } = await refusalOf(() => built.library.run(given({ ['__proto__']: grid(3, 7) })));
    expect(message).toContain(TEXT);
    expect(await execute('./a.out')).toBe(message);
  });
});

test('the declarations accept right calls, and no wrong ones', async () => {
  const wrong = [
    'pipeline.runSync()',
    'pipeline.runSync({ class: row })',
    'pipeline.runSync({ ...args, klass: 1 })',
    'pipeline.runSync({ ...args, class: new Float64Array(3) })',
    'pipeline.runSync({ ...args, other: new Int16Array(3) })',
    'pipeline.runSync({ ...args, on: 1 })',
    'pipeline.runSync({ ...args, int: 1n })',
    "pipeline.runSync({ ...args, constructor: '1' })",
    'pipeline.runSync(args, { region: 1 })',
    'pipeline.runSync(args).missing',
    'pipeline.runSync(args).total.data satisfies Float32Array',
  ];
  writeFileSync(
    inFolder('odd/use.ts'),
    `import { AmbrotypeError, load } from ${JSON.stringify(`./${NAME}.js`)};
    const pipeline = await load(new URL('elsewhere.wasm', import.meta.url));
    const row = new Float32Array(3);
    const args = { ['__proto__']: { data: new Int16Array(6), width: 3, height: 2 }, class: row };
    const outputs = await pipeline.run({ ...args, big: 1n, on: false }, { signal: AbortSignal.timeout(1) });
    pipeline.runSync({ ...args, other: outputs.default.flip(), constructor: 0.2 }).total.get() satisfies number;
    outputs.other.toImageData() satisfies ImageData;
    export const codeOf = (error: unknown) => error instanceof AmbrotypeError && error.code;
    ${wrong.map((line) => `// @ts-expect-error\n${line};`).join('\n')}`,
  );
  const flags = '--noEmit --strict --skipDefaultLibCheck --module nodenext --target es2022 odd/use.ts'.split(' ');
  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  expect(await node(tsc, ...flags).catch((error) => error.stdout || error)).toBe('');
});
