import { Chain, image } from 'ambrotype/image';
import { expectError } from '../wrapper/helpers.js';
import { bytesOf, row } from './helpers.js';

const grey = image(row([[100]]));
const METHODS = Object.getOwnPropertyNames(Chain.prototype).filter((name) => name !== 'constructor');
const RESULTS = [
  'metadata',
  'toPixels',
  'toImageData',
  'toVideoFrame',
  'toTensor',
  'toBuffer',
  'toBlob',
  'toFile',
  'histogram',
  'stats',
  'explain',
];

test.each(METHODS)('%s refuses an argument that it does not take', async (name) => {
  const call = () => grey[name](undefined, undefined, undefined, 1);
  const refusal = { code: 'argument', message: expect.stringMatching(`^${name} takes .*, but got 4`) };
  if (RESULTS.includes(name)) await expect(call()).rejects.toMatchObject(refusal);
  else expect(call).toThrow(expect.objectContaining(refusal));
});

test("the forms of sharp's that we lack are refused, and an undefined argument is none", async () => {
  await expectError(() => grey.gamma(2.2, 3), 'argument', /gamma takes one argument, but got 2/);
  await expectError(() => grey.sharpen(1, 2, 3), 'argument', /sharpen takes one argument/);
  await expectError(() => grey.removeAlpha(false), 'argument', /takes no arguments/);
  await expectError(() => grey.resize({ width: 2 }, 3), 'argument', /options first takes one argument/);
  await expectError(() => grey.resize({ width: 2 }, null, { fit: 'fill' }), 'argument', /options first/);
  await expectError(() => grey.toBuffer({}, () => {}), 'argument', /toBuffer takes one argument/);
  await expectError(() => grey.blur({}, 5), 'argument', /options must be an object/);
  await expectError(() => image(row([[1]]), {}, {}), 'argument', /image takes at most 2 arguments/);
  await expectError(() => image(row([[1]]), { frame: 2 }), 'argument', /'frame' must be 0 for pixels/);
  expect(await bytesOf(grey.brightness(2, undefined).resize({ width: 2 }, undefined))).toEqual([200, 200, 200, 200]);
});
