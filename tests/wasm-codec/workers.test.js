// The wasm codec's workers, and the packages that they load.

import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { image } from 'ambrotype/image';
import { codec, createCodec } from 'ambrotype/wasm-codec';
import { withPage } from '../browser/chromium.js';
import { scratchFolder } from '../codecs/files.js';
import { ROOT, runModule } from '../wrapper/helpers.js';

const at = scratchFolder();
const grey = (level, side = 8) => ({
  data: new Uint8Array(side * side).fill(level),
  width: side,
  height: side,
  channels: 1,
});

test('more jobs than workers each get their own result', async () => {
  const levels = Array.from({ length: 12 }, (_, index) => 20 * index);
  const roundTrip = async (level) => image(await image(grey(level), { codec }).toBuffer(), { codec }).toPixels();
  expect((await Promise.all(levels.map(roundTrip))).map(({ data }) => data[0])).toEqual(levels);
});

test('an abort stops the encoders, so that others get a turn and Node can end', async () => {
  // Left to run, each of these would take many minutes.
  const printed = await runModule(`
    import { randomFillSync } from 'node:crypto';
    import { codec } from 'ambrotype/wasm-codec';
    const noise = { data: randomFillSync(new Uint8Array(4 * 2000 * 2000)), width: 2000, height: 2000 };
    const dot = { data: new Uint8Array(4), width: 1, height: 1 };
    const request = { format: 'avif', options: { effort: 9 }, channels: 4 };
    await codec.encode(dot, request);
    const controller = new AbortController();
    const jobs = Array.from({ length: 6 }, () => codec.encode(noise, { ...request, signal: controller.signal }));
    const next = codec.encode(dot, request);
    await new Promise(setImmediate);
    controller.abort();
    console.log(...new Set((await Promise.allSettled(jobs)).map(({ reason }) => reason.name)));
    console.log((await next).length > 0, typeof ImageData);
  `);
  expect(printed.trim().split('\n')).toEqual(['AbortError', 'true undefined']);
});

test('a package is loaded at first need, is named if it is missing, and is found once it is there', async () => {
  mkdirSync(at('@jsquash'));
  const lend = (name) => symlinkSync(path.join(ROOT, 'node_modules/@jsquash', name), at('@jsquash', name));
  lend('jpeg');
  const chain = image(grey(9), { codec: createCodec({ packages: pathToFileURL(at()) }) });
  expect((await chain.toBuffer({ format: 'jpeg' }))[0]).toBe(0xff);
  const refusal = { code: 'unsupported', message: expect.stringMatching(/run 'npm install @jsquash\/webp'$/) };
  await expect(chain.toBuffer({ format: 'webp' })).rejects.toMatchObject(refusal);
  lend('webp');
  expect(String(await chain.toBuffer({ format: 'webp' }))).toMatch(/^RIFF/);
});

test("a page whose policy forbids the codec's worker is told what to allow", async () => {
  const attempt = async () => {
    const { image } = await import('/dist/image/index.js');
    const codec = (await import('/dist/wasm-codec/index.js')).createCodec({ packages: '/node_modules/' });
    return image(new ImageData(1, 1), { codec })
      .toBlob()
      .catch(({ code, message }) => `${code}: ${message}`);
  };
  const outcome = await withPage({ 'Content-Security-Policy': "worker-src 'self'" }, (page) => page.evaluate(attempt));
  expect(outcome).toMatch(/^unsupported: .*worker-src blob:/);
});
