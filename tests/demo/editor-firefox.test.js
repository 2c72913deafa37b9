// Firefox reads Display P3, but has no ImageData for it.

import { VIVID, gap, p3InFile, wideFiles } from '../codecs/wide-files.js';
import { visit } from './visitor.js';

async function openAndExport(bytes) {
  const { contentWindow: frame } = document.querySelector('iframe');
  const find = (selector) => frame.document.querySelector(selector);
  async function until(condition) {
    for (const deadline = Date.now() + 60_000; !condition();) {
      if (Date.now() > deadline) throw new Error(`waited in vain for ${condition}: ${find('#problems')?.textContent}`);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
  const isReady = () => find('main:not([inert]) #stage[aria-busy=false]');
  const colourIn = (selector) => [...find(selector).getContext('2d').getImageData(0, 0, 1, 1).data];

  await until(isReady);
  const clipboardData = { files: [new File([Uint8Array.from(bytes)], 'phone.png')] };
  frame.dispatchEvent(Object.assign(new Event('paste'), { clipboardData }));
  await until(() => find('.caption').textContent.includes('phone.png') && isReady());
  await until(() => colourIn('#filmstrip canvas')[3] > 0);

  let url;
  frame.HTMLAnchorElement.prototype.click = function () {
    url = this.href;
  };
  find('#export').click();
  find('#format').value = 'png';
  find('#save').click();
  await until(() => url);
  const file = [...new Uint8Array(await (await fetch(url)).arrayBuffer())];
  return { shown: colourIn('.viewer-after'), thumbnail: colourIn('#filmstrip canvas'), file };
}

test('Firefox shows a photo in Display P3 as sRGB, and exports it in Display P3', async () => {
  const [, png] = (await wideFiles()).find(([name]) => name === 'a PNG with a profile');
  const body = '<iframe src="editor.html" width="1000" height="700"></iframe>';
  const seen = await visit('Firefox', `(${openAndExport})([${[...png]}])`, { isolated: false, body });
  expect(seen.problems).toEqual([]);
  // sRGB would need a red below 0.
  expect([seen.shown[0], seen.shown[1] > VIVID[1], seen.thumbnail]).toEqual([0, true, seen.shown]);
  expect(gap(await p3InFile(Buffer.from(seen.file)), VIVID)).toBeLessThanOrEqual(2);
}, 240_000);
