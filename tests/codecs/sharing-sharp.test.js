// An application that uses sharp itself.

import { execFileSync } from 'node:child_process';
import { ROOT } from '../wrapper/helpers.js';

test.each([
  ['imports', "(await import('sharp')).default"],
  ['requires', "(await import('node:module')).createRequire(import.meta.url)('sharp')"],
])('an application that %s sharp keeps its settings', (_, loading) => {
  const script = `
    import { image } from 'ambrotype/image';
    const sharp = ${loading};
    sharp.concurrency(3);
    sharp.cache({ items: 7 });
    await image({ data: new Uint8Array(3), width: 1, height: 1 }).toBuffer();
    console.log(JSON.stringify([sharp.concurrency(), sharp.cache().items.max]));`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT });
  expect(JSON.parse(printed)).toEqual([3, 7]);
});
