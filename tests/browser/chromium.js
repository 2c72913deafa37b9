// Serves the checkout on loopback, and opens its pages in Chromium.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { root, which } from '../../scripts/lib/shell.mjs';
import { record } from '../validation/record.mjs';

export const ISOLATED = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

const TYPES = { '.js': 'text/javascript', '.mjs': 'text/javascript', '.wasm': 'application/wasm', '.png': 'image/png' };
const PAGE = `<!doctype html>
  <script type="importmap">
    { "imports": { "ambrotype": "/dist/index.js", "ambrotype/image": "/dist/image/index.js" } }
  </script>
  <canvas width="600" height="400"></canvas>`;
export const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];
// To show a WebGPU canvas, the compositor must run on the same software driver.
export const GPU_FLAGS = [
  ...FLAGS.filter((flag) => flag !== '--disable-gpu'),
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  ...['webgpu-adapter', 'vulkan', 'angle'].map((part) => `--use-${part}=swiftshader`),
];

export async function serve(headers) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const body = pathname === '/' ? PAGE : await readFile(path.join(root, pathname)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { ...headers, 'Content-Type': TYPES[path.extname(pathname)] ?? 'text/html' });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

function keepModules() {
  globalThis.modules = [];
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(Module, [bytes]) {
      globalThis.modules.push([...bytes]);
      return new Module(bytes);
    },
  });
}

/** Calls `use` with a page that has a canvas and can import 'ambrotype'. An uncaught error in the page fails it. */
export async function withPage(headers, use, flags = FLAGS) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? which('chromium'), args: flags });
  const server = await serve(headers);
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    await page.addInitScript(keepModules);
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const result = await use(page);
    for (const bytes of await page.evaluate(() => globalThis.modules)) record(Uint8Array.from(bytes));
    if (errors.length > 0) throw errors[0];
    return result;
  } finally {
    await browser.close();
    server.close();
  }
}
