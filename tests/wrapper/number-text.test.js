import { numberText } from '../../dist/compiler/imports.js';

// What printf gives.
test.each([
  ['g', 6, 0, '0'],
  ['g', 6, -0, '-0'],
  ['g', 6, 100, '100'],
  ['g', 6, 100.5, '100.5'],
  ['g', 6, 999999.7, '1e+06'],
  ['g', 6, 0.0001, '0.0001'],
  ['g', 6, -0.00001234, '-1.234e-05'],
  ['g', 1, 10, '1e+01'],
  ['g', 17, 0.1, '0.10000000000000001'],
  ['g', 4, 1.5e300, '1.5e+300'],
  ['g', 6, -Infinity, '-inf'],
  ['g', 6, NaN, 'nan'],
  ['f', 0, 4294967295, '4294967295'],
  ['f', 3, 0.25, '0.250'],
])("the compiler's host writes %s with precision %d of %d as %s", (conversion, precision, value, text) => {
  expect(numberText(conversion, precision, value)).toBe(text);
});
