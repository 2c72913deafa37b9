// The camera and clips as sources. Both show a flat grey that turns from 40 to 200 and back.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as user from './playground-page.js';

const [WIDTH, HEIGHT] = [64, 48];
const folder = mkdtempSync(path.join(tmpdir(), 'ambrotype-camera-'));
const cameraFile = path.join(folder, 'camera.y4m');

function frameOf(grey) {
  const luma = Buffer.alloc(WIDTH * HEIGHT, Math.round(16 + (219 * grey) / 255));
  return Buffer.concat([Buffer.from('FRAME\n'), luma, Buffer.alloc(luma.length / 2, 128)]);
}

beforeAll(() => {
  const header = Buffer.from(`YUV4MPEG2 W${WIDTH} H${HEIGHT} F20:1 Ip A1:1 C420jpeg\n`);
  writeFileSync(cameraFile, Buffer.concat([header, ...[40, 40, 200, 200, 200].map(frameOf)]));
});
afterAll(() => rmSync(folder, { recursive: true }));

const withPlayground = user.useSite({
  flags: ['--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${cameraFile}`],
});

/** Waits until the first pixels of these sides of the divider are near these levels, at one moment. */
function shows(page, levels) {
  return page.waitForFunction(
    (wanted) =>
      Object.entries(wanted).every(([side, level]) => {
        const canvas = document.querySelector(`.viewer-${side}`);
        return canvas.width > 0 && Math.abs(canvas.getContext('2d').getImageData(0, 0, 1, 1).data[0] - level) <= 3;
      }),
    levels,
  );
}

async function showsInTurn(page, ...levels) {
  for (const after of levels) await shows(page, { after });
}

function keepStreams() {
  const { mediaDevices } = navigator;
  const open = mediaDevices.getUserMedia.bind(mediaDevices);
  mediaDevices.getUserMedia = async (wishes) => (globalThis.stream = await open(wishes));
}

test('the camera runs through the program, outlives an error, pauses, and is let go', () =>
  withPlayground(
    async (page) => {
      await page.evaluate(keepStreams);
      await user.press(page, 'New');
      await page.selectOption('#photo', 'Camera');
      await showsInTurn(page, 215, 55, 215);
      expect(await page.textContent('#picture-note')).toBe(`${WIDTH} × ${HEIGHT}`);
      await page.locator('#frame-rate', { hasText: /^[\d.]+ frames\/s$/ }).waitFor();
      await user.press(page, 'Before/after');
      await shows(page, { before: 40, after: 215 });
      await shows(page, { before: 200, after: 55 });

      const change = 'input a: u8[w, h]; input b: u8[w, h]; output out: u8[w, h]; out(x, y) = absd(a(x, y), b(x, y))';
      await user.writeProgram(page, change);
      await showsInTurn(page, 160, 0);
      expect(await page.textContent('#input-notes')).toContain('b is the luma of the frame before');
      await user.writeProgram(page, `${change} +`);
      await showsInTurn(page, 160, 0);
      expect(await page.textContent('#problems')).toContain('syntax error');

      await user.press(page, 'New');
      await user.press(page, 'Pause video');
      const [before, after] = [await user.picture(page, 'before'), await user.picture(page)];
      expect(after.red).toEqual(before.red.map((level) => 255 - level));
      await user.writeProgram(page, 'input a: u8[w, h]; output out: u8[w, h]; out(x, y) = a(x, y)');
      expect(await user.picture(page)).toEqual(before);
      await user.press(page, 'Play video');
      await showsInTurn(page, 40, 200, 40);

      await page.selectOption('#photo', 'Astronaut');
      await page.locator('#pause-video').waitFor({ state: 'hidden' });
      expect(await page.evaluate(() => globalThis.stream.getTracks()[0].readyState)).toBe('ended');
    },
    { permissions: ['camera'] },
  ));

test('a dropped clip plays over and over, and a bad clip or a refused camera leaves it playing', () =>
  withPlayground(
    async (page) => {
      const bytes = [...readFileSync(new URL('playground-clip.webm', import.meta.url))];
      const dataTransfer = await page.evaluateHandle((clip) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(clip)], 'CLIP.WEBM'));
        return transfer;
      }, bytes);
      await page.dispatchEvent('#viewer', 'drop', { dataTransfer });
      // The clip turns three times.
      await showsInTurn(page, 40, 200, 40, 200, 40, 200, 40, 200);

      await user.openFile(page, 'notes.mp4', Buffer.from('no video'));
      await page.getByRole('alert').getByText('notes.mp4 is not a video').waitFor();
      await page.selectOption('#photo', 'Camera');
      await page.getByRole('alert').getByText('The camera cannot be opened').waitFor();
      expect(await page.inputValue('#photo')).toBe('CLIP.WEBM');
      await showsInTurn(page, 40, 200);
    },
    { permissions: [] },
  ));
