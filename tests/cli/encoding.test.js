import { readFileSync, readdirSync } from 'node:fs';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { patches, truncated } from '../codecs/files.js';
import { workplace } from './command.js';

const { ambrotype, scratch, write } = workplace();
const read = (name) => readFileSync(scratch(name));

beforeEach(async () => {
  write('copy.ambro', 'input src: u8[w, h, ch]; output out: u8[w, h, ch]; out(x, y, c) = src(x, y, c)');
  await patches().jpeg().toFile(scratch('a.jpg'));
  await patches().png().toFile(scratch('b.png'));
});

test("each format of a batch takes its own flags, and gives the chain's file", async () => {
  const flags = '--mozjpeg --chroma-subsampling 4:4:4 --no-optimise-scans --colours 4 --dither .5 -q 60';
  expect((await ambrotype('run copy.ambro a.jpg b.png -o out/', flags)).status).toBe(0);
  const jpeg = { format: 'jpeg', mozjpeg: true, chromaSubsampling: '4:4:4', optimiseScans: false, quality: 60 };
  expect(read('out/a.jpg')).toEqual(await image(read('a.jpg')).toBuffer(jpeg));
  expect(read('out/b.png')).toEqual(await image(read('b.png')).toBuffer({ colours: 4, dither: 0.5, quality: 60 }));
});

test('--format same goes by the content, and --fail-on none reads what there is', async () => {
  write('cut.png', await truncated('jpeg'));
  expect((await ambrotype('run copy.ambro a.jpg cut.png -o out/ --format same --fail-on none')).status).toBe(0);
  expect(readdirSync(scratch('out'))).toEqual(['a.jpg', 'cut.jpeg']);
  expect(await sharp(read('out/cut.jpeg')).metadata()).toMatchObject({ format: 'jpeg', width: 150 });
});

test.each([
  ['-o out/ --mozjpeg', /--mozjpeg is for jpeg, and no result is in that format/],
  ['-o out.webp --effort 7', /--effort takes a whole number from 0 to 6, but got '7'/],
  ['-o out/ --palette --no-palette', /both given/],
  ['-o out/ --fail-on never', /--fail-on takes 'none' or/],
])('%s is a usage error, and nothing is written', async (flags, message) => {
  expect(await ambrotype('run copy.ambro b.png', flags)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect(readdirSync(scratch())).toEqual(['a.jpg', 'b.png', 'copy.ambro']);
});
