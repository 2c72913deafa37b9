import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { plain } from '../table.mjs';

const IDLE_MS = 5000;
const EDITS = {
  'tone and sharpen': (chain) => chain.exposure(0.3).saturation(1.2).sharpen(),
  'clarity and a quarter turn': (chain) => chain.clarity(0.5).rotate(90),
};
export const NAMES = Object.keys(EDITS);

/** It does not call the collector, as no application would. */
async function editAndRest(edit, idleMs) {
  const { image } = await import('ambrotype/image');
  const [width, height] = [12_000, 10_000];
  const run = async () => {
    const data = Buffer.alloc(width * height * 3, 'a pattern of many levels');
    await edit(image({ data, width, height })).toPixels();
  };
  await run();
  await new Promise((resolve) => setTimeout(resolve, idleMs));
  return { peak: process.resourceUsage().maxRSS * 1024e-6, idle: process.memoryUsage.rss() / 1e6 };
}

export function measure({ kernels: names }) {
  const inOwnProcess = (name) => {
    const text = `console.log(JSON.stringify(await (${editAndRest})(${EDITS[name]}, ${IDLE_MS})))`;
    const cwd = fileURLToPath(new URL('.', import.meta.url));
    return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '--eval', text], { cwd }));
  };
  return {
    title: 'An edit of 120 MP of RGB, whose pixels are then dropped: MB resident in the whole process.',
    columns: { peak: ['at the peak', plain], idle: [`after ${IDLE_MS / 1000} idle seconds`, plain] },
    rows: Object.fromEntries(names.map((name) => [name, inOwnProcess(name)])),
  };
}
