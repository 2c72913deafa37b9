// Builds the service worker, with the list of the editor's files.

import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin, Rolldown } from 'vite';

const PAGE = 'editor.html';
const SERVICE_WORKER = 'service-worker.js';

/** The bundler keeps no graph of what workers load, so this follows the files' names, which their hashes make unique. */
function filesUsedBy(page: string, bundle: Rolldown.OutputBundle): string[] {
  const found = new Set([page]);
  for (const name of found) {
    if (!/\.(html|css|m?js)$/.test(name)) continue;
    const file = bundle[name];
    const text = file.type === 'chunk' ? file.code : Buffer.from(file.source).toString();
    for (const other of Object.keys(bundle)) {
      if (other.startsWith('assets/') && text.includes(basename(other))) found.add(other);
    }
  }
  return [...found];
}

export function editorOffline(): Plugin {
  return {
    name: 'editor-offline',
    apply: 'build',
    buildStart() {
      const id = fileURLToPath(new URL('service-worker.ts', import.meta.url));
      this.emitFile({ type: 'chunk', id, fileName: SERVICE_WORKER });
    },
    generateBundle: {
      order: 'post',
      handler(_options, bundle) {
        const worker = bundle[SERVICE_WORKER] as Rolldown.OutputChunk;
        worker.code = `const FILES = ${JSON.stringify(filesUsedBy(PAGE, bundle))};\n${worker.code}`;
      },
    },
  };
}
