// A diagnostic says where, shows the line and a caret, speaks in the user's names and offers the mend.

import { compile } from 'ambrotype';
import { errorOf, expectSameAsReference, grey, noise } from './helpers.js';

const HEAD = 'input src: u8[w, h]\noutput out: u8[w, h]\n';

/** `marked` has « and » round the text that the caret must lie under. */
function unmark(marked) {
  const before = marked.slice(0, marked.indexOf('«')).split('\n');
  const text = marked.replace(/[«»]/g, '');
  const [line, column] = [before.length, before.at(-1).length + 1];
  const width = marked.indexOf('»') - marked.indexOf('«') - 1;
  return { text, line, column, width, shown: text.split('\n')[line - 1] };
}

function expectPointsAt(diagnostic, marked, code, words, mend) {
  const { line, column, width, shown } = unmark(marked);
  const lines = diagnostic?.message.split('\n') ?? [];
  const [, carets, advice] = lines.at(-1)?.match(/^ +\| ( *\^+) ?(.*)/) ?? [];
  expect({ ...diagnostic, headline: lines[0], excerpt: lines.at(-2), carets, advice }).toMatchObject({
    code,
    line,
    column,
    headline: expect.stringMatching(new RegExp(`^${code} (error|warning) at ${line}:${column}.*${words.source}`)),
    excerpt: `  ${line} | ${shown}`,
    carets: ' '.repeat(column - 1) + '^'.repeat(width),
    advice: expect.stringMatching(mend),
  });
}

test.each([
  ['syntax', 'out(x, y) = src(x, y) * «1.5f»', /not a number/, /no suffix/],
  ['syntax', 'out(x, y) = 0 «#» black', /no part of the language/, /'\/\/'/],
  ['syntax', 'out(x, y) = 0 < x «<» 9 ? 1 : 0', /do not chain/, /a < b && b < c/],
  ['syntax', 'let «in» = 3', /'in' is a reserved word/, /another name/],
  ['syntax', 'out(x, y) = 0\nschedule { let e = «repeat_edge(src)»; e.compute_root() }', /in a schedule/, /move it/],
  ['syntax', 'out(x, y) = 0\nschedule { out.specialize(«sum(src(i, 0) for i in 0..w)» > 0) }', /in a schedule/, /move/],
  ['name', 'out(x, y) = «scr»(x, y)', /'scr' is not defined/, /did you mean 'src'/],
  ['name', 'let a = 1\nlet «a» = 2', /'a' is already defined/, /another name/],
  ['name', 'f(x) = 0\ng(x) = f(x)\n«f(x)» += 1', /'f' is updated after/, /move this above/],
  ['name', 'f(x) = 0\n«f(i)» += repeat_edge(f, w)(i - 1) for i in 0..w', /'f' is updated after/, /clamp the indices/],
  ['name', 'f(x) = «f»(x - 1) + 1', /cannot read its own stage/, /add an update/],
  ['name', 'out(x, y) = «select»(x > 1, 1, 0)', /'select' is not defined/, /test \? a : b/],
  ['type', 'f(x) = 0\nf(x) = «f(x) * 0.5»', /an update must be i32, but this is f32/, /0\.0 or f32\(v\).*'div'/],
  ['type', 'f(x) = 0\nf(x) = «0.5»', /an update must be i32, but this is f32/, /start from a float/],
  ['type', 'out(x, y) = sum(1 for i in 0..«src(x, y)»)', /range cannot depend on/, /give it a cap.* while /],
  ['syntax', 'f(x) = 0\nf(x) += 1\n«for» i in 0..9 while f(x) < 5', /has no block/, /line of its update/],
  ['syntax', 'f(x) = (0, 0)\n«f(x)[1]» += 1', /tuple is stored whole/, /\(f\(x\)\[0\], /],
  ['name', 'import «"colur"»', /colur/, /did you mean 'colour'/],
  ['type', 'out(x, y) = src(«x / 2», y)', /index of 'src' must be i32, but this is f32/, /div/],
  ['type', 'out(x, y) = «src(x)»', /2 dimensions, but is read with 1/, /2 indices/],
  ['type', 'out(x, y) = «x < y»', /bool cannot be stored as u8/, /\? 255 : 0/],
  ['type', 'out(x, y) = «u32(x)» + y', /i32 and u32 do not mix/, /[ui]32\(/],
  ['type', 'out(x, y) = «src» + 1', /this is a stage/, /f\(x, y\)/],
  ['bounds', 'input at: i32[w]\nout(x, y) = «src(at(x), y)»', /'src' could be any i32/, /clamp/],
  ['bounds', 'out(x, y) = «src(x + 1, y)»', /'src'/, /repeat_edge|boundary/],
  ['bounds', 'out(x, y) = x < 2 ? src(x, y) : «src(x, 9)»', /'src'/, /repeat_edge/],
  ['type', 'out(x, y) = «(src(x, y) / 255)» ^ 2', /takes integers/, /pow\(a, b\)/],
  ['syntax', 'out(x, y) = src[x«,» y]', /tuple/, /with '\( \)'/],
  ['syntax', 'out(x, y) = «if» x > 1 { 1 } else { 2 }', /'if' gives no value/, /\? a : b/],
  ['name', 'let out = «gaussian»(src, w, h, 2)', /'gaussian' is not defined/, /import "blur"/],
  ['name', 'out(x, y) = «mix»(0, 255, 0.5)', /'mix' is not defined/, /lerp\(a, b, t\)/],
  ['name', 'out(x, y) = «step»(1, x)', /'step' is not defined/, /f32\(v >= edge\)/],
  ['name', 'out(x, y) = «float»(x)', /'float' is not defined/, /f32\(v\)/],
  ['syntax', 'def f(v) = { «return» v }', /no 'return'/, /value alone/],
  ['name', 'out(x, y) = { «return» (x + y) }', /'return' is not defined/, /value alone/],
  ['type', 'out(x, y) = «atan(y, x)»', /takes 1 argument, but/, /atan2\(y, x\)/],
  ['type', 'let p = (1, 2)\nout(x, y) = «p.x»', /have no names/, /\[0\]/],
  ['type', 'const k = [1, 2, 3]\nout(x, y) = «k[x % 3]»', /only a tuple takes/, /table is read with \( \)/],
  ['type', 'const k = [«(1, 2)», (3, 4)]', /no tuples/, /nest \[ \]/],
  ['syntax', 'out(x, y) = x «**» 2', /no '\*\*'/, /pow\(a, b\)/],
  ['syntax', 'out(x, y) = {\n  let a = x\n  «-»a * 2\n}', /starts with '-' carries on/, /in \( \)/],
  ['type', 'let v = (1, 2) + «(1, 2, 3)»', /tuple has 3 values/, /give it 2/],
  ['type', 'let v = «(1, 2)» < 3', /this is a tuple/, /\[0\]/],
  ['type', 'const k = [[1, 2], «[3]»]', /not shaped like the first row/, /list 2/],
  ['type', 'const k = [1, «w»]', /known at compile time/, /mux/],
  ['bounds', 'const k = [1, 2]\nout(x, y) = «k(2)»', /'k' is read outside/, /repeat_edge\(k\)/],
  ['syntax', '«while» w > 0 { }', /'while' follows a range/, /for i in 0..most while/],
  ['syntax', 'f(x) = 0\nf(x) += 1 «while» f(x) < 9', /'while' follows a range/, /for i in 0..most while/],
  ['type', 'let f = iterate(«src», src, 3)', /takes a def and then a stage/, /iterate\(step, start/],
  ['type', 'def s(f) = f\ng(x) = x\nlet f = «iterate(s, g, 3)»', /gives 0 extents for 1 dimension/, /give them last/],
  ['type', 'def s(f) = f\nlet f = iterate(s, src, «src(0, 0)»)', /turns cannot depend on/, /params and extents/],
  ['type', 'def s(f) = f(0, 0)\nlet f = iterate(«s», src, 3)', /a stage like the one that it is given/, /.*/],
  ['syntax', 'def s(f) = f\nlet f = iterate(s, src, 3)\nlet g = «f.state»', /belongs in a schedule/, /.*/],
  ['limit', 'for «j in 0..99999999999» { }', /expands too many times/, /reduction/],
  ['require', 'require(«w > 99», "too narrow")\nout(x, y) = 0', /too narrow/, /.*/],
  ['schedule', 'out(x, y) = 0\nschedule { out.«vectorise»(x, 4) }', /not a directive/, /did you mean 'vectorize'/],
])('%s: %s', async (code, body, words, mend) => {
  const error = await errorOf(unmark(HEAD + body).text, {}, grey(5, 3));
  expectPointsAt(error, HEAD + body, code, words, mend);
});

test.each(['require(w > 0, "\0")', 'require(w > 0, "a\0b")', 'import "\0"', 'let a = \0'])(
  'a zero byte is a syntax error: %j',
  async (line) => {
    const error = await errorOf(HEAD + line);
    expect(error).toMatchObject({ code: 'syntax', line: 3, column: line.indexOf('\0') + 1 });
  },
);

test("an error inside a standard module names the user's call", async () => {
  const { message } = await errorOf(`${HEAD}import "blur"\nlet out = gaussian(src, w, h, 2)`);
  expect(message).toMatch(/^type error at \d+:\d+ of the module "blur", called at 4:11: /);
  expect(message).toMatch(/that call's argument: pass from_plane\(f\)$/);
});

test('a place is the same however the file was saved', async () => {
  const clean = `${HEAD}\n out(x, y) = /* é */ scr(x, y)`;
  const { message } = await errorOf(clean);
  expect(message).toMatch(/^name error at 4:22:/);
  for (const saved of [`\ufeff${clean}`, clean.replaceAll('\n', '\r\n'), clean.replace('\n out', '\n\tout')])
    expect((await errorOf(saved)).message).toBe(message);
});

test('a long line is shown only near the caret', async () => {
  const { message, column } = await errorOf(`${HEAD}out(x, y) = ${'x + '.repeat(500)}oops${' + y'.repeat(500)}`);
  const [, excerpt, carets] = message.split('\n');
  expect(column).toBe(2013);
  expect(excerpt.length).toBeLessThan(200);
  expect(carets.indexOf('^')).toBe(excerpt.indexOf('oops'));
});

describe('an illegal schedule is refused with its reason', () => {
  const source = `${HEAD}
    let edge = repeat_edge(src)
    base(x, y) = edge(x, y) + edge(x + 1, y)
    left(x, y) = base(x - 1, y)
    right(x, y) = base(x + 1, y)
    scan(x, y) = 0.0
    scan(k, y) = scan(k - 1, y) * 0.5 + src(k, y) for k in 0..w
    total() = 0.0
    total() += src(i, j) for i in 0..w, j in 0..h
    out(x, y) = left(x, y) + right(x, y) + scan(x, y) + total()`;

  test.each([
    [
      'left.compute_at(out, x); right.compute_at(out, y); base.«compute_at(out, x)»',
      /'base' cannot be computed at loop 'x' of 'out': 'right' reads it outside/,
      /^it can go at: compute_root\(\), compute_at\(out, y\)$/,
    ],
    [
      'left.compute_root(); base.«compute_at(left, y)»',
      /'base' cannot be computed at loop 'y' of 'left': 'out' reads it outside/,
      /^it can go at: compute_root\(\)$/,
    ],
    ['base.«compute_at(left, y)»', /'left' is inlined/, /compute_at\(out, y\), compute_at\(out, x\)/],
    ['base.«compute_at(out, z)»', /'out' needs 'base', but has no loop 'z'/, /compute_at\(out, y\)/],
    [
      'out.parallel(y); base.«store_root()».compute_at(out, x)',
      /parallel loop 'y' of 'out'.*'base'.*race/,
      /store_at\(out, y\)/,
    ],
    ['base.«store_at(out, x)».compute_at(out, y)', /'base' must be stored at or outside.*'y' of 'out'/, /store_root/],
    ['scan.update(0).«parallel(k)»', /'k' cannot run.*same element of 'scan'/, /own variables/],
    ['scan.update(0).«vectorize(k, 4)»', /'k.*' cannot run.*same element of 'scan'/, /own variables/],
    ['scan.update(0).«rfactor(k, v, part)»', /update of 'scan' is not associative/, /\+, \*, min/],
    ['total.update(0).«reorder(j, i)»', /swapping the ranges '[ij]' and '[ij]' could change 'total'/, /integer sums/],
    ['scan.«compute_inline()»', /'scan' has updates/, /compute_at or compute_root/],
    ['scan.«update(1)»', /'scan' has no update 1/, /it has 1, counted from 0/],
    ['out.«vectorize(x)»', /loop 'x' of 'out' has no constant bound/, /vectorize\(x, 8\)/],
    ['out.«split(x, xo, xi, 0)»', /factor must be from 1/, /.*/],
    ['out.parallel(«row»)', /'out' has no loop 'row'/, /x, y/],
    ['src.«wrap(left, copy)»', /'left' does not read 'src' itself/, /total, edge, scan/],
  ])('%s', async (marked, words, mend) => {
    const error = await errorOf(source, { schedule: unmark(marked).text }, grey(5, 3));
    expectPointsAt(error, marked, 'schedule', words, mend);
    expect(error.message).toContain('of the schedule');

    for (const place of error.message.match(/(?<=it can go at: .*)compute_\w+\([^)]*\)/g) ?? []) {
      const pipeline = await compile(source, { schedule: marked.replace(/«.*»/, place) });
      await expectSameAsReference(pipeline, source, [grey(5, 3)]);
    }
  });
});

async function warningsOf(source, options, args) {
  const pipeline = await compile(source, options);
  if (args) pipeline.runSync(args);
  return pipeline.warnings;
}

test.each([
  'out(x, y) = sum(i for «i in 3..0»)',
  'out(x, y) = 0\nout(x, j) = 1 for «j in 2..=-2»',
  'out(x, y) = 0\nout(x, j) = 1 for «j in h - 2..=0»',
  'out(x, y) = 0\nout(x, j) = 1 for «j in h - 1..-1»',
  'const n = 4\nfor «i in n - 1..=0» { }\nout(x, y) = 0',
])('a range that runs backwards is warned of: %s', async (body) => {
  const warnings = await warningsOf(unmark(HEAD + body).text, {}, grey(5, 3));
  expect(warnings).toHaveLength(1);
  expectPointsAt(warnings[0], HEAD + body, 'type', /runs backwards/, /lower end first/);
});

test('a range that a const leaves empty is not', async () => {
  expect(
    await warningsOf(`${HEAD}const n = 0\nout(x, y) = sum(i for i in 1..n, j in 2..2, k in 1 - h..1, l in w..256)`),
  ).toEqual([]);
});

describe('an integer made from an f32 that can pass 2^24', () => {
  const head = 'input src: u8[w, h, 4]\noutput out: u32[w, h]\nparam angle: f32\nlevel(x, y, c) = src(x, y, c) * 0.5\n';
  const PACKED = 'level(x, y, 0) + 256 * level(x, y, 1) + 16777216 * level(x, y, 3)';

  test.each([`out(x, y) = u32(«${PACKED}»)`, `out(x, y) = «${PACKED}»`])('is warned of in %s', async (body) => {
    const warnings = await warningsOf(unmark(head + body).text);
    expect(warnings).toHaveLength(1);
    expectPointsAt(warnings[0], head + body, 'type', /2\^24/, /each part an integer/);
  });

  test.each([
    'out(x, y) = u32(level(x, y, 0)) | u32(level(x, y, 3)) << 24',
    'out(x, y) = level(x, y, 0) + 256 * level(x, y, 1) + 65536 * level(x, y, 2)',
    'out(x, y) = u32(f64(level(x, y, 0)) * 16777216)',
    'out(x, y) = repeat_edge(src)(i32(x * 1.5), i32(floor((y + 0.5) * 0.75 - 0.5)), 0)',
    `let (u, v) = (cos(angle), sin(angle))
     let edge = constant_exterior(src, 0)
     turned(x, y) = (u * (x - w / 2) - v * (y - h / 2) + w / 2, v * (x - w / 2) + u * (y - h / 2) + h / 2)
     out(x, y) = edge(i32(floor(turned(x, y)[0])), i32(floor(turned(x, y)[1])), 0)`,
    'out(x, y) = level(x, y, 0) * angle',
    'out(x, y) = i32(w * 0.5) + i32(h / 3)',
  ])('is no cause for alarm in %s', async (body) => {
    expect(await warningsOf(head + body)).toEqual([]);
  });
});

describe('a schedule that cannot do as it says is warned of, and is still right', () => {
  const source = `${HEAD}
    let edge = repeat_edge(src)
    pair(x, y) = edge(x, y) + edge(x + 1, y)
    scan(x, y) = 0
    scan(k, y) = scan(k - 1, y) + edge(k, y) for k in 0..w
    out(x, y) = (pair(x + y, y) + pair(x + y, y + 1) + scan(x, y) + scan(x, y + 1)) % 256`;

  test.each([
    ['pair.«store_root()».compute_at(out, y)', /'pair' cannot slide.*more than one dimension/, /further out/],
    ['scan.«store_root()».compute_at(out, y)', /'scan' cannot slide.*updates/, /further out/],
    ['pair.«vectorize(x, 8)»', /'pair' is inlined, so this has no effect/, /compute_root/],
  ])('%s', async (marked, words, mend) => {
    const pipeline = await compile(source, { schedule: unmark(marked).text });
    await expectSameAsReference(pipeline, source, [grey(9, 7)]);
    expect(pipeline.warnings).toHaveLength(1);
    expectPointsAt(pipeline.warnings[0], marked, 'schedule', words, mend);
  });

  test("one that can is not, and nor is 'auto'", async () => {
    const args = { src: noise('u8', [9, 7]) };
    expect(await warningsOf(source, { schedule: 'pair.store_at(out, y).compute_at(out, x)' }, args)).toEqual([]);
    expect(await warningsOf(source, {}, args)).toEqual([]);
  });
});
