import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { iCCP, pngOf } from '../codecs/structures.js';
import { PHONE_PROFILE, VIVID, gap, p3InFile, srgbInP3 } from '../codecs/wide-files.js';
import { animationOf, framesOf, timingOf } from '../image/animations.js';
import { workplace } from './command.js';

const { ambrotype, pixelsOf, scratch, write } = workplace();
const read = (name) => readFileSync(scratch(name));
const TIMING = { delay: [30, 200, 70], loop: 4 };
const NEGATE = `input src: u8[w, h, 3]; output out: u8[w, h, 3]; output first: u8[]
  out(x, y, c) = 255 - src(x, y, c); first() = src(0, 0, 0)`;

test('a program runs on every frame, and the timing is kept or replaced', async () => {
  write('negate.ambro', NEGATE);
  write('in.gif', await animationOf('gif', [8, 4, 3, 3], (frame) => 100 * frame, TIMING));
  const { stdout } = await ambrotype('run negate.ambro in.gif -o out.webp --lossless');
  expect(stdout).toBe('frame 0: first = 0\nframe 1: first = 100\nframe 2: first = 200\n');
  expect((await framesOf(read('out.webp'))).map(({ data }) => data[0])).toEqual([255, 155, 55]);
  expect(await timingOf(read('out.webp'))).toEqual(TIMING);

  await ambrotype('run negate.ambro out.webp -o out.gif --delay 20,40,60 --loop 0');
  expect((await framesOf(read('out.gif'))).map(({ data }) => data[0])).toEqual([0, 100, 200]);
  expect(await timingOf(read('out.gif'))).toEqual({ delay: [20, 40, 60], loop: 0 });

  const refused = await ambrotype('run negate.ambro in.gif -o few.gif --limit-frames 2');
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('3 frames, which is over the limit of 2'),
  });
});

test("with --colourspace same, each result has its input's gamut, and a further input is brought into that", async () => {
  write(
    'beside.ambro',
    `input src: u8[w, h, 3]; input mark: u8[mw, mh, 3]; output out: u8[2, 1, 3]
     out(x, y, c) = x == 0 ? src(0, 0, c) : mark(0, 0, c)`,
  );
  write('wide.png', pngOf(VIVID, iCCP(PHONE_PROFILE)));
  write('plain.png', pngOf([10, 20, 30]));
  write('red.png', pngOf([255, 0, 0]));
  await ambrotype('run beside.ambro wide.png plain.png -i mark=red.png -o out --colourspace same');
  expect(gap(await p3InFile(read('out/wide.png')), [...VIVID, ...srgbInP3([255, 0, 0])])).toBeLessThan(1.5);
  expect(await pixelsOf('out/plain.png')).toEqual([10, 20, 30, 255, 0, 0]);
  expect((await sharp(read('out/plain.png')).metadata()).hasProfile).toBe(false);

  const wrong = await ambrotype('run beside.ambro wide.png -i mark=red.png -o x.png --colourspace p3');
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining("--colourspace takes 'srgb' or") });
});
