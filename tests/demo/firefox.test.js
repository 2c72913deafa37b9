// The pages drive themselves. A WebDriver listens for new workers, and while anything does, Firefox can lose a
// wake-up in `new Worker` inside a worker, which then never returns.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findBrowser } from '../race/setup.mjs';
import { serveSite } from './site.js';

function passProblemsUp() {
  addEventListener('error', ({ message }) => parent.problems.push(message));
  addEventListener('unhandledrejection', ({ reason }) => parent.problems.push(String(reason)));
  console.error = (...parts) => parent.problems.push(parts.join(' '));
}

async function visitBothPages() {
  globalThis.problems = [];
  const frame = document.querySelector('iframe');
  const find = (selector) => frame.contentDocument.querySelector(selector);

  async function waitFor(selector) {
    for (const deadline = Date.now() + 40_000; !find(selector);) {
      if (Date.now() > deadline) throw new Error(`${frame.src} never showed ${selector}`);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }

  async function meanRedAt(selector) {
    await waitFor(selector);
    const canvas = find('.viewer-after');
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.reduce((sum, level, index) => (index % 4 === 0 ? sum + level : sum), 0) / (data.length / 4);
  }

  function set(control, value) {
    control.value = value;
    for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
  }

  const slideToEnd = (slider) => set(slider, slider.max);
  const [PLAYGROUND_READY, EDITOR_READY] = ['#status[data-state=ready]', '#stage[aria-busy=false]'];

  frame.src = 'index.html';
  const first = await meanRedAt(PLAYGROUND_READY);
  const grids = frame.contentDocument.querySelectorAll('#grids canvas').length;
  set(find('#gallery'), 'brighten');
  await waitFor(PLAYGROUND_READY);
  slideToEnd(find('#params input'));
  const brightened = await meanRedAt(PLAYGROUND_READY);

  frame.src = 'editor.html';
  const unedited = await meanRedAt(EDITOR_READY);
  slideToEnd(find('#light input[type=range]'));
  const exposed = await meanRedAt(EDITOR_READY);
  const isIsolated = frame.contentWindow.crossOriginIsolated;
  return { isIsolated, first, grids, brightened, gain: exposed - unedited, problems: globalThis.problems };
}

const VISITOR = `<!doctype html>
  <iframe width="1360" height="860"></iframe>
  <script type="module">
    const seen = await (${visitBothPages})().catch((error) => ({ problems: [...problems, String(error)] }));
    fetch('.', { method: 'POST', body: JSON.stringify(seen) });
  </script>`;

/** The site is also the proxy, so that nothing which Firefox asks for by itself leaves the machine. */
function preferencesFor({ hostname, port }) {
  const proxy = { type: 1, http: hostname, http_port: Number(port), ssl: hostname, ssl_port: Number(port) };
  const preferences = { ...proxy, failover_direct: false, allow_bypass: false };
  return Object.entries(preferences)
    .map(([name, value]) => `user_pref("network.proxy.${name}", ${JSON.stringify(value)});\n`)
    .join('');
}

async function visitInFirefox({ url, report }) {
  const program = await findBrowser('firefox');
  const profile = await mkdtemp(path.join(tmpdir(), 'ambrotype-firefox-'));
  await writeFile(path.join(profile, 'user.js'), preferencesFor(new URL(url)));
  const flags = ['--headless', '--no-remote', '--profile', profile];
  const firefox = spawn(program, [...flags, `${url}visitor.html`], { stdio: 'ignore', timeout: 150_000 });
  const exit = once(firefox, 'exit');
  try {
    return await Promise.race([report, exit.then(() => ({ problems: ['Firefox ended with no report'] }))]);
  } finally {
    firefox.kill();
    await exit;
    await rm(profile, { recursive: true, maxRetries: 5 });
  }
}

test('both pages work in Firefox', async () => {
  const head = `<script>(${passProblemsUp})()</script>`;
  const site = await serveSite({ isolated: true, head, pages: { 'visitor.html': VISITOR } });
  const seen = await visitInFirefox(site).finally(site.close);
  expect(seen.problems).toEqual([]);
  // 103 is the mean luma of the coffee photo.
  expect(seen).toMatchObject({ isIsolated: true, first: expect.closeTo(103, -1), grids: 3, brightened: 255 });
  expect(seen.gain).toBeGreaterThan(20);
}, 240_000);
