import { withRacePage } from '../browser.mjs';
import { picture, toSharp } from '../sharp-steps.mjs';
import { ms, times } from '../table.mjs';

/** As a phone writes it: on its side, in Display P3. */
const PHONE = { size: [4032, 3024], orientation: 6, profile: 'p3' };
const PLAIN = { size: [4000, 3000], orientation: 1, profile: 'srgb' };
const JOBS = {
  'to 800': [PLAIN, 800],
  'to 1600': [PLAIN, 1600],
  'to 2048': [PLAIN, 2048],
  'phone to 1600': [PHONE, 1600],
  'phone to 2048': [PHONE, 2048],
};
export const NAMES = Object.keys(JOBS);

async function raceInPage(base64, side) {
  const { image } = await import('/dist/image/index.js');
  const { race } = await import('/tests/race/clock.mjs');
  const photo = new Blob([Uint8Array.fromBase64(base64)], { type: 'image/jpeg' });
  const ours = () => image(photo).resize(side, side, { fit: 'inside' }).toBlob({ format: 'jpeg', quality: 80 });
  const byCanvas = async () => {
    const bitmap = await createImageBitmap(photo);
    const scale = side / Math.max(bitmap.width, bitmap.height);
    const canvas = new OffscreenCanvas(Math.round(scale * bitmap.width), Math.round(scale * bitmap.height));
    const context = Object.assign(canvas.getContext('2d'), { imageSmoothingQuality: 'high' });
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    bitmap.close();
    return canvas.convertToBlob({ type: 'image/jpeg', quality: 0.8 });
  };
  const longestPause = async (job) => {
    let [last, longest] = [performance.now(), 0];
    const tick = () => ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]);
    const timer = setInterval(tick);
    await job();
    tick();
    clearInterval(timer);
    return longest;
  };

  const firstPause = await longestPause(ours);
  const { best } = await race([ours, byCanvas], 1500);
  const [ambrotype, canvas] = best;
  const [pause, canvasPause] = [await longestPause(ours), await longestPause(byCanvas)];
  return { ambrotype, canvas, ratio: ambrotype / canvas, firstPause, pause, canvasPause };
}

export function measure({ kernels: names, browser = 'chromium' }) {
  return withRacePage(browser, {}, async (engine, page) => {
    const rows = {};
    for (const name of names) {
      const [{ size, orientation, profile }, side] = JOBS[name];
      const encoder = toSharp(picture(size, 3)).withMetadata({ orientation }).withIccProfile(profile);
      const jpeg = await encoder.jpeg({ quality: 90 }).toBuffer();
      await page.reload();
      rows[name] = await page.evaluate(raceInPage, jpeg.toString('base64'), side);
    }
    const columns = {
      ambrotype: ['ambrotype', ms],
      canvas: ['canvas', ms],
      ratio: ['times as long', times],
      firstPause: ['longest pause, first run', ms],
      pause: ['later', ms],
      canvasPause: ["the canvas's", ms],
    };
    return { title: 'Shrinking a 12 MP JPEG for upload: ms from Blob to Blob.', engine, columns, rows };
  });
}
