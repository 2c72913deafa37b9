import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { editorOffline } from './src/editor/offline/plugin.ts';
import { fillReference } from './src/reference/render.ts';

const at = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };
const pages = readdirSync(at('.')).filter((name) => name.endsWith('.html'));

/** @type {import('vite').IndexHtmlTransformHook} */
const withReference = (page, { path }) =>
  path.endsWith('/reference.html') ? fillReference(page, new URL('../docs/', import.meta.url)) : page;

export default defineConfig({
  root: at('.'),
  base: './',
  plugins: [{ name: 'reference', transformIndexHtml: { order: 'post', handler: withReference } }, editorOffline()],
  resolve: {
    alias: [
      { find: /^ambrotype$/, replacement: at('../dist/index.js') },
      { find: /^ambrotype\/(image|wasm-codec)$/, replacement: at('../dist/$1/index.js') },
    ],
  },
  server: { headers },
  preview: { headers },
  // Found only when the wasm tab opens, it would make the development server reload the page.
  optimizeDeps: { exclude: ['binaryen'] },
  worker: { format: 'es' },
  build: {
    target: 'es2022',
    assetsInlineLimit: 0,
    // Binaryen is large, and is loaded only on demand.
    chunkSizeWarningLimit: 20_000,
    reportCompressedSize: false,
    rolldownOptions: { input: pages.map(at) },
  },
});
