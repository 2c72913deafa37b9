// Streams as sources, and how much damage `failOn` lets through.

import { once } from 'node:events';
import { createReadStream, readFileSync } from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { PHOTO } from '../image/helpers.js';
import { expectError } from '../wrapper/helpers.js';
import { patches, scratchFolder, truncated } from './files.js';

const scratch = scratchFolder();
const BYTES = readFileSync(PHOTO);
const small = (source, options) => image(source, options).resize(20).toBuffer();

describe('a stream', () => {
  async function* fromOneBuffer() {
    const buffer = Buffer.alloc(1000);
    for (let at = 0; at < BYTES.length; at += buffer.length) yield buffer.subarray(0, BYTES.copy(buffer, 0, at));
  }

  test.each([
    ["Node's", () => createReadStream(PHOTO)],
    ["the web's", () => new Response(BYTES).body],
    ['a generator', fromOneBuffer],
  ])('%s gives what its bytes do, to every result', async (_, start) => {
    const stream = start();
    const chain = image(stream);
    expect(await chain.metadata()).toEqual(await image(BYTES).metadata());
    const expected = await small(BYTES);
    expect(await Promise.all([chain.resize(20).toBuffer(), small(stream)])).toEqual([expected, expected]);
    expect(await chain.resize(20).toBuffer({ format: 'same' })).toEqual(expected);
  });

  test('may be a layer', async () => {
    const layer = await patches().png().toBuffer();
    const over = (input) => image(BYTES).composite([{ input }]).toBuffer({ compressionLevel: 0 });
    expect((await over(Readable.from([layer]))).equals(await over(layer))).toBe(true);
  });

  test('over the limit is refused and closed, without being read to its end', async () => {
    const endless = new Readable({ read: () => endless.push(Buffer.alloc(1000)) });
    await expectError(() => small(endless, { limitBytes: 5000 }), 'limit', /over the limit of 5000 bytes/);
    expect(endless.destroyed).toBe(true);
    let cancel;
    const cancelled = new Promise((resolve) => (cancel = resolve));
    const web = new ReadableStream({ pull: (queue) => queue.enqueue(new Uint8Array(1000)), cancel });
    await expectError(() => small(web, { limitBytes: 5000 }), 'limit', /5000 bytes/);
    await cancelled;
    expect(await small(Readable.from([BYTES]), { limitBytes: BYTES.length })).toEqual(await small(BYTES));
  });

  test('that fails, even before a result is asked for, gives an error that names the cause', async () => {
    const missing = createReadStream(scratch('missing.png'));
    const chain = image(missing);
    await new Promise((resolve) => missing.on('close', resolve));
    await expectError(() => chain.toBuffer(), 'io', /cannot read the stream.*ENOENT/);
    await expectError(
      () => small(createReadStream(PHOTO, 'utf8')),
      'argument',
      /each chunk of the stream must be bytes/,
    );
    await expectError(() => small(Readable.from([])), 'format', /is empty/);
    const locked = new Response(BYTES).body;
    locked.getReader();
    await expectError(() => small(locked), 'io', /locked/);
  });

  test('that stalls holds up no other chain, and can be given up', async () => {
    const stalled = Array.from({ length: 6 }, () => new PassThrough());
    const giveUp = new AbortController();
    const waiting = Promise.allSettled(stalled.map((stream) => image(stream).toBuffer({ signal: giveUp.signal })));
    expect((await small(BYTES)).length).toBeGreaterThan(0);
    giveUp.abort();
    expect((await waiting).map(({ reason }) => reason.name)).toEqual(Array(6).fill('AbortError'));
    stalled[0].end(BYTES);
    await once(stalled[0], 'end');
    expect(await small(stalled[0])).toEqual(await small(BYTES));
  });
});

describe('failOn', () => {
  const withStrayBytes = async () => {
    const jpeg = await patches().jpeg().toBuffer();
    const at = jpeg.indexOf(Buffer.of(0xff, 0xda));
    return Buffer.concat([jpeg.subarray(0, at), Buffer.of(1, 2, 3), jpeg.subarray(at)]);
  };
  const outcomeOf = (reading) =>
    reading.then(
      (data) => Buffer.from(data).toString('base64'),
      () => 'refused',
    );

  test.each([
    ['a truncated JPEG', () => truncated('jpeg'), 1],
    ['a truncated PNG', () => truncated('png'), 1],
    ['a JPEG with stray bytes', withStrayBytes, 3],
  ])('lets %s through at the levels that sharp does', async (_, make, lenient) => {
    const file = await make();
    const levels = ['none', 'truncated', 'error', 'warning'];
    const ours = await Promise.all(
      levels.map((failOn) =>
        outcomeOf(
          image(file, { failOn })
            .toPixels()
            .then(({ data }) => data),
        ),
      ),
    );
    const theirs = await Promise.all(levels.map((failOn) => outcomeOf(sharp(file, { failOn }).raw().toBuffer())));
    expect(ours).toEqual(theirs);
    expect(ours.indexOf('refused')).toBe(lenient);
  });

  test('takes only those levels', () =>
    expectError(() => image(BYTES, { failOn: false }), 'argument', /'none' or 'truncated'/));
});
