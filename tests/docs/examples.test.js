// A `js` block that imports is a whole module, and is run: in Chromium if it uses `document`, else in Node.
// Each `console.log(...); // text` in it must print that text. An `ambro` block with an output is compiled.

import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { compile } from 'ambrotype';
import { FLAGS, withPage } from '../browser/chromium.js';
import { ROOT, runModule } from '../wrapper/helpers.js';

const pages = ['README.md', ...readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];

function blocks(language, pattern) {
  return pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) => {
      const text = readFileSync(path.join(ROOT, page), 'utf8');
      return [...text.matchAll(/^```(.*)\n([^]*?)^```/gm)]
        .filter(([, info, code]) => info === language && pattern.test(code))
        .map((match) => [`${page}:${text.slice(0, match.index).split('\n').length}`, match[2]]);
    });
}

const FAKE_CAMERA = ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream'];

async function runInChromium(code) {
  const run = async (page) => {
    const lines = [];
    page.on('console', (message) => message.type() === 'log' && lines.push(message.text()));
    await page.evaluate(async (text) => {
      await import(URL.createObjectURL(new Blob([text], { type: 'text/javascript' })));
    }, code);
    return lines.join('\n');
  };
  return withPage({}, run, [...FLAGS, ...FAKE_CAMERA]);
}

test.each(blocks('js', /^import /m))('%s runs, and prints what it says', async (_, code) => {
  const printed = await (/\bdocument\./.test(code) ? runInChromium(code) : runModule(code));
  const promised = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, text]) => text);
  expect(printed.split('\n')).toEqual(expect.arrayContaining(promised));
});

for (const [place, code] of blocks('ambro', /^output /m)) {
  test(`${place} compiles`, async () => {
    expect((await compile(code)).signature.outputs).not.toHaveLength(0);
  });
}
