import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { animatedPng, drawn, hugePng, patches, truncated } from '../codecs/files.js';
import { ROOT } from '../wrapper/helpers.js';
import { answerTo, withService } from './client.js';

const PHOTO = readFileSync(path.join(ROOT, 'examples/photos/coffee.png'));
const ignoreErrors = (outgoing) => outgoing.on('error', () => {});

test("the README's example gives a thumbnail", async () => {
  const child = spawn(process.execPath, ['examples/server/main.mjs'], {
    cwd: ROOT,
    env: { ...process.env, HOST: '127.0.0.1', PORT: '0' },
  });
  try {
    const [address] = /http:\S+/.exec(await once(child.stdout, 'data'));
    const response = await fetch(`${address}/thumbnail?width=200`, {
      method: 'POST',
      headers: { Accept: 'image/webp' },
      body: PHOTO,
    });
    expect(response.headers.get('content-type')).toBe('image/webp');
    expect(await sharp(Buffer.from(await response.arrayBuffer())).metadata()).toMatchObject({
      format: 'webp',
      width: 200,
      height: 133,
    });
  } finally {
    child.kill();
  }
});

test('bad images and parameters get a 4xx that names the cause', async () => {
  const good = await patches().png().toBuffer();
  const cases = [
    ['/thumbnail?width=0', good, 400, /width must be a whole number from 1 to 4096/],
    ['/thumbnail?width=1e3', good, 400, /width must be/],
    ['/thumbnail?width=1&width=2', good, 400, /twice/],
    ['/thumbnail?constructor=1', good, 400, /takes only width/],
    ['/blur?sigma=', good, 400, /sigma must be/],
    ['/blur?format=<b>', good, 400, /one of avif, webp, jpeg, png, gif/],
    ['//', good, 404, /paths are \/thumbnail/],
    ['/greyscale', Buffer.alloc(3_000_000), 413, /at most 100000 bytes/],
    ['/greyscale', hugePng(), 413, /50000 x 50000/],
    ['/greyscale', undefined, 415, /empty/],
    ['/greyscale', 'just some words', 415, /not an image/],
    ['/greyscale', '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', 415, /SVG format/],
    ['/greyscale', await truncated('jpeg'), 415, /truncated/],
    ['/greyscale', animatedPng(), 415, /animated or has several pages\n$/],
    ['/variants?widths=1,,2', good, 400, /each of widths must be/],
    ['/variants?widths=1,2,3,4,5,6,7,8,9', good, 400, /at most 8/],
    [
      '/greyscale?format=webp',
      await drawn(17_000, 1, () => [0])
        .png()
        .toBuffer(),
      422,
      /as webp/,
    ],
  ];
  await withService({ uploadBytes: 100_000 }, async ({ begin, post }) => {
    for (const [target, upload, status, message] of cases) {
      const answer = await post(target, upload);
      expect([target, answer.status, answer.type, String(answer.body)]).toEqual([
        target,
        status,
        'text/plain; charset=utf-8',
        expect.stringMatching(message),
      ]);
    }
    expect((await post('/blur', undefined, { method: 'GET' })).status).toBe(405);

    const endless = ignoreErrors(begin('/blur'));
    endless.write(Buffer.alloc(100_001));
    expect((await answerTo(endless)).status).toBe(413);
    expect((await post('/greyscale', good)).status).toBe(200);
  });
});

test('a full server answers 503, and a client that leaves makes room', async () => {
  const good = await patches().png().toBuffer();
  await withService({ requests: 1 }, async ({ begin, post, logged }) => {
    const stalled = ignoreErrors(begin('/blur', { headers: { Expect: '100-continue' } }));
    await once(stalled, 'continue');
    expect((await post('/greyscale', good)).status).toBe(503);
    stalled.destroy();
    expect(await logged(/blur/)).toBe('cancelled POST /blur');
    expect((await post('/greyscale', good)).status).toBe(200);
  });
});

describe('an answer that its client does not read', () => {
  // Noise, so that the answer is more than the system's buffers hold.
  const create = { width: 2400, height: 2400, channels: 3, noise: { type: 'gaussian', mean: 128, sigma: 60 } };
  const large = sharp({ create }).jpeg({ quality: 50 }).toBuffer();
  const stall = async (begin) => {
    const outgoing = ignoreErrors(begin('/blur?sigma=0.3&format=png').end(await large));
    return ignoreErrors((await once(outgoing, 'response'))[0]);
  };

  test.each([{ requests: 1 }, { unreadBytes: 1e6 }])('counts against %j until it is read', (limits) =>
    withService(limits, async ({ begin, post, logged }) => {
      const done = logged(/blur/);
      const unread = await stall(begin);
      expect((await post('/greyscale', PHOTO)).status).toBe(503);
      unread.resume();
      await done;
      expect((await post('/greyscale', PHOTO)).status).toBe(200);
    }),
  );

  test('is given up in the end', () =>
    withService({ requests: 1, transferMs: 500 }, async ({ begin, post, logged }) => {
      await Promise.all([logged(/blur/), stall(begin)]);
      expect((await post('/greyscale', PHOTO)).status).toBe(200);
    }));
});

test('during long work the server answers others, and stops the work when its client leaves', async () => {
  const blank = (side) =>
    sharp({ create: { width: side, height: side, channels: 3, background: 'teal' } })
      .jpeg()
      .toBuffer();
  const [small, large] = [await blank(8), await blank(6000)];
  await withService({}, async ({ begin, post, logged }) => {
    await post('/enhance', small);
    const outcome = logged(/exposure=1/);
    const leaver = ignoreErrors(begin('/enhance?exposure=1').end(large));
    await once(leaver, 'finish');
    await sleep(50);
    expect((await post('/nowhere')).status).toBe(404);
    leaver.destroy();
    expect(await outcome).toBe('cancelled POST /enhance?exposure=1');
    expect((await post('/enhance', small)).status).toBe(200);
  });
});

/** Each upload differs in size or content from its neighbours, so an answer that went to the wrong client shows. */
async function goodRequests() {
  const edits = [
    (n) => [`/thumbnail?width=${20 + n}`, (chain) => chain.resize({ width: 20 + n })],
    (n) => [`/thumbnail?width=30&height=${9 + n}&fit=cover`, (chain) => chain.resize({ width: 30, height: 9 + n })],
    (n) => [`/blur?sigma=${1 + n / 8}`, (chain) => chain.blur(1 + n / 8)],
    (n) => [
      `/enhance?exposure=${n / 32}`,
      (chain) =>
        chain
          .exposure(n / 32)
          .vibrance(0.3)
          .sharpen(),
    ],
    () => ['/greyscale?quality=90', (chain) => chain.greyscale()],
  ];
  const requests = [];
  for (let n = 0; n < 45; n++) {
    const piece = sharp(PHOTO).extract({ left: 9 * n, top: 5 * n, width: 100 + n, height: 80 });
    const upload = await (n % 2 ? piece.jpeg() : piece.ensureAlpha(0.5).png()).toBuffer();
    const [target, edit] = edits[n % edits.length](n);
    const body = await edit(image(upload, { threads: 1 })).toBuffer({ format: 'png' });
    requests.push({ target: `${target}&format=png`, upload, status: 200, body });
  }
  return requests;
}

test('of 2,000 requests, 32 at a time and a tenth bad, every good one is right, and memory levels off', async () => {
  const good = await goodRequests();
  const bad = [
    { target: '/thumbnail', upload: await truncated('jpeg'), status: 415 },
    { target: '/blur', upload: await truncated('png'), status: 415 },
    { target: '/blur', upload: 'just some words', status: 415 },
    { target: '/thumbnail', upload: hugePng(), status: 413 },
    { target: '/thumbnail?width=-1', upload: good[0].upload, status: 400 },
  ];
  await withService({}, async ({ post, memory }) => {
    const rightByStatus = { 200: 0, 400: 0, 413: 0, 415: 0 };
    let sent = 0;
    const sendUpTo = async (total) => {
      while (sent < total) {
        const index = sent++;
        const { target, upload, status, body } =
          index % 10 === 9 ? bad[Math.floor(index / 10) % bad.length] : good[index % good.length];
        const answer = await post(target, upload);
        if (answer.status === status && (!body || answer.body.equals(body))) rightByStatus[status]++;
      }
    };
    const samples = [];
    for (const total of [500, 1000, 1500, 2000]) {
      await Promise.all(Array.from({ length: 32 }, () => sendUpTo(total)));
      samples.push(await memory());
    }
    expect(rightByStatus).toEqual({ 200: 1800, 400: 40, 413: 40, 415: 120 });

    // Keeping just the decoded pictures of the second thousand would take 30 MB.
    const growthMb = (kind) => (samples[3][kind] - samples[1][kind]) / 1e6;
    expect(growthMb('heapUsed')).toBeLessThan(2);
    expect(growthMb('external')).toBeLessThan(2);
    expect(growthMb('rss')).toBeLessThan(25);
  });
}, 180_000);
