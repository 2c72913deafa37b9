import { parseCube } from 'ambrotype/image';
import fc from 'fast-check';
import { TIMEOUT_MS, cases, outcomeOf } from './settings.js';

const UNIT = { min: [0, 0, 0], max: [1, 1, 1] };

const exactly = (length, item) => fc.array(item, { minLength: length, maxLength: length });
const perhaps = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

const number = fc.float({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const interval = fc.uniqueArray(number, { minLength: 2, maxLength: 2 }).map((ends) => ends.toSorted((a, b) => a - b));

const tables = fc
  .tuple(fc.constantFrom(0, 2, 3, 7), fc.constantFrom(0, 2, 3))
  .filter(([shaperSize, volumeSize]) => shaperSize + volumeSize > 0)
  .chain(([shaperSize, volumeSize]) =>
    fc.record({
      title: perhaps(fc.string({ unit: fc.constantFrom(...'ab 1#é\t,') })),
      domain: perhaps(exactly(3, interval)),
      shaperRange: perhaps(interval),
      volumeRange: perhaps(interval),
      shaperSize: fc.constant(shaperSize),
      volumeSize: fc.constant(volumeSize),
      rows: exactly(shaperSize + volumeSize ** 3, exactly(3, number)),
    }),
  );

const SPELLINGS = [
  String,
  (value) => value.toExponential().toUpperCase(),
  (value) => (value > 0 ? `+${value}` : String(value)),
  (value) => String(value).replace(/^(-?)0\./, '$1.'),
];

/** All the ways in which programs and people save the same table. */
const styles = fc.record({
  start: fc.constantFrom('', '\ufeff', '\ufeff# made by hand\n'),
  newline: fc.constantFrom('\n', '\r\n', '\r'),
  gap: fc.constantFrom(' ', '\t', '  \t'),
  indent: fc.constantFrom('', ' \t'),
  endings: fc.array(fc.constantFrom('', ' ', ' # 1 2 3', '\n', '\n# LUT_3D_SIZE 9'), { minLength: 1 }),
  spellings: fc.array(fc.nat(SPELLINGS.length - 1), { minLength: 1 }),
  isLowerCase: fc.boolean(),
  firstStatement: fc.nat(6),
});

function textOf({ title, domain, shaperRange, volumeRange, shaperSize, volumeSize, rows }, style) {
  const header = [
    title !== undefined && ['TITLE', `"${title}"`],
    shaperSize && ['LUT_1D_SIZE', shaperSize],
    volumeSize && ['LUT_3D_SIZE', volumeSize],
    domain && ['DOMAIN_MIN', ...domain.map(([min]) => min)],
    domain && ['DOMAIN_MAX', ...domain.map(([, max]) => max)],
    shaperRange && ['LUT_1D_INPUT_RANGE', ...shaperRange],
    volumeRange && ['LUT_3D_INPUT_RANGE', ...volumeRange],
  ]
    .filter(Boolean)
    .map(([keyword, ...values]) => [style.isLowerCase ? keyword.toLowerCase() : keyword, ...values]);
  const inTurn = (list, index) => list[index % list.length];
  const statements = header.map((_, index) => inTurn(header, index + style.firstStatement));
  const lines = [...statements, ...rows].map((words, line) => {
    const spell = (word, at) => (typeof word === 'number' ? SPELLINGS[inTurn(style.spellings, line + at)](word) : word);
    return style.indent + words.map(spell).join(style.gap) + inTurn(style.endings, line);
  });
  return (style.start + lines.join('\n')).replaceAll('\n', style.newline);
}

function meaningOf({ title, domain, shaperRange, volumeRange, shaperSize, volumeSize, rows }) {
  const rangeOf = (ends) => ends && { min: ends.map(([min]) => min), max: ends.map(([, max]) => max) };
  const tableOf = (size, own, range, isFirst) => ({
    size,
    data: Float32Array.from(own.flat()),
    ...(rangeOf(range && [range, range, range]) ?? rangeOf(isFirst ? domain : undefined) ?? UNIT),
  });
  return {
    title,
    shaper: shaperSize ? tableOf(shaperSize, rows.slice(0, shaperSize), shaperRange, true) : undefined,
    volume: volumeSize ? tableOf(volumeSize, rows.slice(shaperSize), volumeRange, shaperSize === 0) : undefined,
  };
}

test(
  'a table means the same however it is saved',
  () => {
    const property = fc.property(tables, styles, (table, style) => {
      expect(parseCube(textOf(table, style))).toEqual(meaningOf(table));
    });
    fc.assert(property, cases(200));
  },
  TIMEOUT_MS,
);

const WORDS = [
  ...['TITLE', 'LUT_1D_SIZE', 'LUT_3D_SIZE', 'DOMAIN_MIN', 'DOMAIN_MAX', 'LUT_3D_INPUT_RANGE', '__proto__'],
  ...['NaN', 'Infinity', '1e39', '1e-60', '-1', '2.5', '256', '65537', '4294967298', '0x10', '1,5', '.', 'e', '-'],
  ...['\n', '\r', ' ', '#', '"', '\0', '\ufeff', '\u2028', '\ud800', '\n0 0 0\n', '9'.repeat(400)],
];
const word = fc.oneof(fc.constantFrom(...WORDS), fc.string({ unit: 'binary', maxLength: 3 }));
const edit = fc.record({ at: fc.nat(), removed: fc.nat(2), added: fc.array(word, { maxLength: 3 }) });

/** Edits go by words, and half of them to the header. */
function damage(text, edits) {
  const words = text.split(/(\s)/);
  for (const { at, removed, added } of edits) words.splice((at >> 1) % (at % 2 ? words.length : 30), removed, ...added);
  return words.join('');
}

function expectUsable({ shaper, volume }) {
  expect(shaper ?? volume).toBeDefined();
  for (const [table, power] of [
    [shaper, 1],
    [volume, 3],
  ]) {
    if (!table) continue;
    const { size, data, min, max } = table;
    expect([size >= 2, data.length]).toEqual([true, 3 * size ** power]);
    expect([...data, ...min, ...max].every(Number.isFinite)).toBe(true);
    // Pipelines get the range in 32 bits.
    expect(min.every((least, channel) => Math.fround(least) < Math.fround(max[channel]))).toBe(true);
  }
}

test(
  'a damaged table is usable, or a format error that points into it',
  async () => {
    const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(tables, styles, edits, async (table, style, chosen) => {
      const text = damage(textOf(table, style), chosen);
      const { value, error } = await outcomeOf(() => parseCube(text));
      if (value) return expectUsable(value);
      expect(error.code).toBe('format');
      expect(error.line ?? 1).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
      expect(error.message.length).toBeLessThan(400);
    });
    await fc.assert(property, cases(600));
  },
  TIMEOUT_MS,
);

test(
  'anything else is refused',
  async () => {
    const anything = fc.anything({ withBigInt: true, withBoxedValues: true, withNullPrototype: true });
    const property = fc.asyncProperty(fc.oneof(anything, fc.string({ unit: 'binary' })), async (value) => {
      const { error } = await outcomeOf(() => parseCube(value));
      expect(error.code).toBe(typeof value === 'string' ? 'format' : 'argument');
    });
    await fc.assert(property, cases(200));
  },
  TIMEOUT_MS,
);
