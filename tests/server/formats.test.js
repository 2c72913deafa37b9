// How the service chooses a format, keeps animation, and makes variants.

import { readFileSync } from 'node:fs';
import { jest } from '@jest/globals';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { loadSharp } from '../../dist/codecs/sharp.js';
import { variants } from '../../examples/server/answers.mjs';
import { moving } from '../codecs/described.js';
import { patches } from '../codecs/files.js';
import { PHOTO } from '../image/helpers.js';
import { withService } from './client.js';

const CHROME = 'image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8';
const OLD_SAFARI = 'image/png,image/svg+xml,image/*;q=0.8,video/*;q=0.8,*/*;q=0.5';
const JPEG = await sharp(readFileSync(PHOTO)).jpeg().toBuffer();
const FAINT = await patches().ensureAlpha(0.5).png().toBuffer();
const MOVING = await moving('gif', { loop: 3 }).toBuffer();

const accepting = (accept) => ({ headers: accept === undefined ? {} : { Accept: accept } });
const formIn = ({ type, body }) => new Response(body, { headers: { 'Content-Type': type } }).formData();
const factsOf = async (blob) => sharp(Buffer.from(await blob.arrayBuffer())).metadata();

test('the format is the best that the client accepts and that loses nothing', () =>
  withService({}, async ({ post }) => {
    const cases = [
      [CHROME, JPEG, 'avif'],
      ['image/webp,*/*', JPEG, 'webp'],
      ['image/avif;q=0, IMAGE/WEBP ; q=0.5, image/jpeg;q=0.4', JPEG, 'webp'],
      ['image/*, image/jpeg;q=0', JPEG, 'png'],
      [OLD_SAFARI, JPEG, 'jpeg'],
      ['*/*', JPEG, 'jpeg'],
      [undefined, JPEG, 'jpeg'],
      ['*/*', FAINT, 'png'],
      [CHROME, MOVING, 'webp'],
      [OLD_SAFARI, MOVING, 'gif'],
    ];
    for (const [accept, upload, format] of cases) {
      const { type, vary, body } = await post('/thumbnail?width=8', upload, accepting(accept));
      const { mediaType } = await sharp(body).metadata();
      expect([accept, type, mediaType, vary]).toEqual([accept, `image/${format}`, `image/${format}`, 'Accept']);
    }
    expect((await post('/blur?format=jpeg', FAINT, accepting(CHROME))).type).toBe('image/jpeg');
    const refusal = await post('/blur', FAINT, accepting('image/jpeg'));
    expect([refusal.status, String(refusal.body)]).toEqual([406, expect.stringContaining('image/png')]);
  }));

test('an animation keeps its frames, delays and loop, unless a format without frames is named', () =>
  withService({}, async ({ post }) => {
    for (const accept of [CHROME, '*/*']) {
      const { body } = await post('/thumbnail?width=4', MOVING, accepting(accept));
      expect(await sharp(body).metadata()).toMatchObject({ width: 4, pages: 3, delay: [50, 120, 700], loop: 3 });
    }
    const { body } = await post('/thumbnail?format=png', MOVING);
    expect(await sharp(body).removeAlpha().raw().toBuffer()).toEqual(
      await sharp(MOVING).removeAlpha().raw().toBuffer(),
    );
    const form = await formIn(await post('/variants?widths=4', MOVING, accepting(CHROME)));
    expect(await factsOf(form.get('variant'))).toMatchObject({ format: 'webp', width: 4, pages: 3 });
  }));

test('variants come with the size and a placeholder, and none is wider than the upload', () =>
  withService({}, async ({ post }) => {
    const form = await formIn(await post('/variants?widths=900,150,2000,300', JPEG, accepting('image/webp')));
    const files = form.getAll('variant');
    expect([form.get('width'), form.get('height')]).toEqual(['600', '400']);
    expect(files.map(({ name, type }) => `${name} ${type}`)).toEqual(
      [150, 300, 600].map((width) => `${width}w.webp image/webp`),
    );
    expect((await Promise.all(files.map(factsOf))).map(({ width }) => width)).toEqual([150, 300, 600]);
    const [prefix, base64] = form.get('placeholder').split(',');
    expect([prefix, base64.length < 1200]).toEqual(['data:image/png;base64', true]);
    expect(await sharp(Buffer.from(base64, 'base64')).metadata()).toMatchObject({ width: 16, height: 11 });
  }));

test('variants and their placeholder come from one decoding', async () => {
  const decodings = jest.spyOn((await loadSharp()).prototype, 'raw');
  const open = (frame) => image(JPEG, { frame });
  const form = await formIn(await variants({ open, source: await open().metadata(), format: 'webp' }, [50, 100, 200]));
  expect([form.getAll('variant').length, decodings.mock.calls.length]).toEqual([3, 1]);
  decodings.mockRestore();
});
