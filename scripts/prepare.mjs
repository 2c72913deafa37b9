// npm runs this before it packs the package or installs it from a git URL, and after `npm install` in a checkout.

import { realpathSync } from 'node:fs';
import { attempt, root, run } from './lib/shell.mjs';

const { npm_command: command, npm_config_local_prefix: project } = process.env;
const isForThisCheckout = project !== undefined && realpathSync(project) === realpathSync(root);

// Fetching a checkout's own dependencies needs no toolchain. Each script that needs dist/ builds it.
if (!isForThisCheckout || !['install', 'ci'].includes(command)) {
  await attempt(async () => {
    await run([process.execPath, 'scripts/setup.mjs']);
    await run([process.execPath, 'scripts/build.mjs']);
  });
}
