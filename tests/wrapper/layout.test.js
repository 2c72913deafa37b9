import { allocate, compile } from 'ambrotype';
import { VARIES, classifyAll, createLayouts } from '../../dist/buffers/layout.js';
import { MARK, marked, paint, picture, valuesOf } from './helpers.js';

const _ = null;

test.each([
  ['RGBA', [_, _, _], [9, 7, 4], [4, 36, 1], 4, [4, _, 1]],
  ['RGBA of one pixel', [_, _, _], [1, 1, 4], [4, 4, 1], 4, [4, _, 1]],
  ['RGB within RGBA, mirrored', [_, _, 3], [9, 7, 3], [-4, 36, 1], 3, [-4, _, 1]],
  ['transposed RGB', [_, _, _], [9, 7, 3], [21, 3, 1], 3, [_, 3, 1]],
  ['planar, and tiny', [_, _, _], [2, 2, 3], [1, 2, 4], 3, [1, _, _]],
  ['one channel, interleaved', [_, _, _], [3, 7, 1], [1, 3, 1], 1, [1, _, 1]],
  ['one channel, planar', [_, _, _], [3, 7, 1], [1, 3, 21], 1, [1, _, 1]],
  ['five channels', [_, _, _], [9, 7, 5], [5, 45, 1], _, [_, _, 1]],
  ['a column', [_], [9], [5], _, [_]],
  ['one colour everywhere', [_, _, _], [9, 7, 3], [0, 0, 1], 3, [0, 0, 1]],
  ['no columns', [_, _], [0, 7], [1, 0], _, [1, _]],
  ['a table', [3, 17, 17, 17], [3, 17, 17, 17], [1, 3, 51, 867], _, [1, 3, 51, 867]],
  ['a table with a free extent', [3, _, 17], [3, 17, 17], [1, 3, 51], _, [1, 3, _]],
])('what code may assume of %s', (name, fixed, shape, stride, channels, constants) => {
  const layouts = createLayouts(1);
  classifyAll([{ declaration: { fixed }, shape, stride }], layouts);
  const words = Array.from(layouts, (word) => (word === VARIES ? _ : word));
  expect(words).toEqual([_, _, channels, _, _, _, ...constants, ...Array(6 - shape.length).fill(_)]);
});

const SIZES = [
  [33, 9],
  [1, 1],
  [0, 0],
  [1, 5],
  [5, 1],
  [2, 2],
  [3, 4],
  [4, 3],
  [0, 3],
  [300, 2],
];

describe.each(['interleaved', 'planar'])('%s', (layout) => {
  const FORMS = {
    allocated: (buffer) => buffer,
    plain: (buffer) => ({ ...buffer, data: buffer.data.slice() }),
    flipped: (buffer) => buffer.flip(),
  };

  describe.each(Object.keys(FORMS))('%s', (form) => {
    test.each([
      ['large first', SIZES],
      ['small first', SIZES.slice(1).concat([SIZES[0]])],
    ])('no change of size compiles: %s', async (order, sizes) => {
      for (const channels of [1, 3, 4]) {
        const pipeline = await compile(`${MARK} // ${layout} ${form} ${order}`);
        const compiled = [];
        for (const size of sizes) {
          const shape = [...size, channels];
          const src = paint(FORMS[form](await allocate('u8', shape, { layout })));
          expect(valuesOf(pipeline.runSync({ src }).out)).toEqual(marked(shape, picture));
          if (pipeline.timings.compile > 0) compiled.push(size);
        }
        expect(compiled).toEqual([sizes[0]]);
      }
    });
  });
});
