import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const at = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };
const pages = readdirSync(at('.')).filter((name) => name.endsWith('.html'));

export default defineConfig({
  root: at('.'),
  base: './',
  resolve: {
    alias: [
      { find: /^ambrotype$/, replacement: at('../dist/index.js') },
      { find: /^ambrotype\/image$/, replacement: at('../dist/image/index.js') },
    ],
  },
  server: { headers },
  preview: { headers },
  worker: { format: 'es' },
  build: {
    target: 'es2022',
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rolldownOptions: { input: pages.map(at) },
  },
});
