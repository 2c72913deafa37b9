import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { compile } from 'ambrotype';
import sharp from 'sharp';
import { ROOT, SLOW, slowAt } from '../wrapper/helpers.js';
import { ISOLATED, withPage } from './chromium.js';

const PHOTO = 'examples/photos/coffee.png';
const source = readFileSync(path.join(ROOT, 'examples/unsharp.ambro'), 'utf8');

async function filterCanvas({ source, photo }) {
  const { allocate, compile } = await import('ambrotype');
  const context = document.querySelector('canvas').getContext('2d');
  const blob = await (await fetch(photo)).blob();
  context.drawImage(await createImageBitmap(blob, { colorSpaceConversion: 'none' }), 0, 0);
  const src = context.getImageData(0, 0, 600, 400);
  const digestOnCanvas = async ({ out }) => {
    context.putImageData(out.toImageData(), 0, 0);
    const digest = await crypto.subtle.digest('SHA-256', context.getImageData(0, 0, 600, 400).data);
    context.clearRect(0, 0, 600, 400);
    return btoa(String.fromCharCode(...new Uint8Array(digest)));
  };
  const pipeline = await compile(source, { threads: 2 });
  const offloaded = await compile(source, { threads: 2, offload: 'always' });
  return [
    await digestOnCanvas(pipeline.runSync({ src })),
    await digestOnCanvas(await offloaded.run({ src })),
    await digestOnCanvas(await pipeline.run({ src, out: await allocate('u8', [600, 400, 4]) })),
    await digestOnCanvas(pipeline.runSync({ src, out: src })),
  ];
}

async function abortAndGoOn(source) {
  const { compile } = await import('ambrotype');
  const slow = await compile(source, { threads: 2 });
  const signal = AbortSignal.timeout(100);
  const error = await slow.run({ rounds: 30_000, side: 4096 }, { signal }).catch((thrown) => thrown);
  return [error.name, (await slow.run({ rounds: 3000 })).out.get(255, 254)];
}

test.each([
  ['with', ISOLATED, true],
  ['without', {}, false],
])("%s cross-origin isolation, a canvas gets Node's bytes and a run can be aborted", async (_, headers, isIsolated) => {
  const src = await sharp(path.join(ROOT, PHOTO)).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  const { out } = await (await compile(source)).run({ src });
  const digest = createHash('sha256').update(out.data).digest('base64');
  expect(src.data.equals(out.data)).toBe(false);

  await withPage(headers, async (page) => {
    expect(await page.evaluate(filterCanvas, { source, photo: PHOTO })).toEqual(Array(4).fill(digest));
    expect(await page.evaluate(abortAndGoOn, SLOW)).toEqual(['TimeoutError', slowAt(255, 254, 3000)]);
    expect([await page.evaluate(() => crossOriginIsolated), page.workers().length]).toEqual([
      isIsolated,
      isIsolated ? 2 : 0,
    ]);
  });
});

test('a policy that forbids compiling gives an error that says so', async () => {
  const attempt = async (text) => {
    const { compile } = await import('ambrotype');
    return compile(text).catch(({ code, message }) => `${code}: ${message}`);
  };
  const headers = { 'Content-Security-Policy': "script-src 'self' 'unsafe-inline'" };
  expect(await withPage(headers, (page) => page.evaluate(attempt, source))).toMatch(/^unsupported: .*wasm-unsafe-eval/);
});
