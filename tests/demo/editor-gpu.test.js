// The editor's GPU switch, on the software adapter.

import * as editor from './editor-page.js';

const { press, preview, setSliders, worstGap } = editor;

const withEditor = editor.setUpSite({ flags: ['--enable-unsafe-webgpu'] });

/** Runs in a worker: its device is destroyed in the middle of the export of the second photo. */
function loseDeviceAfterOneFile() {
  const { prototype } = globalThis.GPUDevice;
  const { createCommandEncoder } = prototype;
  const { postMessage } = globalThis;
  globalThis.postMessage = (message, options) => {
    postMessage(message, options);
    if (!('result' in message)) return;
    prototype.createCommandEncoder = function (...args) {
      this.destroy();
      return createCommandEncoder.apply(this, args);
    };
  };
}

test(
  'draws local edits on the GPU, and finishes an export on the CPU when the device is lost half way',
  withEditor(async (page) => {
    page.setDefaultTimeout(90_000);
    const ramp = await editor.pngOf(40, 30, (x, y) => [5 * x, 7 * y, 90]);
    await editor.openPhotos(page, { 'a.png': ramp, 'b.png': ramp });
    await editor.showTab(page, 'Local');
    await press(page, 'Add radial');
    await setSliders(page, { Local: { Exposure: 1 } });
    const first = await preview(page);
    await press(page, 'GPU');
    expect(worstGap(await preview(page), first)).toBeLessThanOrEqual(1);
    expect(worstGap(first, await editor.decode(ramp))).toBeGreaterThan(30);
    await editor.thumbnail(page, 'b.png').click();
    await setSliders(page, { Light: { Exposure: -1 } });
    const second = await preview(page);

    // The export's worker waits for its compiler, and meanwhile is set up to fail.
    await page.context().route(/wgsl-compiler/, async (route) => {
      await page.workers().at(-1).evaluate(loseDeviceAfterOneFile);
      await route.continue();
    });
    const files = await editor.exportAll(page, 'PNG');
    expect(worstGap(await editor.decode(files['a-edited.png']), first)).toBeLessThanOrEqual(1);
    expect(worstGap(await editor.decode(files['b-edited.png']), second)).toBeLessThanOrEqual(1);
    expect(await page.getByRole('alert').innerText()).toMatch(/CPU has taken over[^]*lost/);
    expect(await page.getByRole('button', { name: 'CPU' }).getAttribute('aria-pressed')).toBe('true');

    await press(page, 'GPU');
    expect(await page.getByRole('alert').count()).toBe(0);
    expect(worstGap(await preview(page), second)).toBeLessThanOrEqual(1);
  }),
  240_000,
);
