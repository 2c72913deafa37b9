// Runs the tests against a finished build.
// usage: node test.mjs [unit] [jest] [conformance] [fuzz] [validation]

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { root, run, runSteps } from './lib/shell.mjs';

// Each process that a step starts keeps the modules that it makes here, for the last step.
mkdirSync(path.join(root, 'build'), { recursive: true });
const modules = mkdtempSync(path.join(root, 'build/modules-'));
const recorder = pathToFileURL(path.join(root, 'tests/validation/record.mjs')).href;
const env = { RECORD_MODULES_IN: modules, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import=${recorder}` };

await runSteps(
  {
    async unit() {
      await run([process.execPath, 'scripts/build.mjs', 'native']);
      await run(['ctest', '--test-dir', 'build/native', '--output-on-failure', '--no-tests=error']);
    },
    jest: () => run(['npm', 'run', '--silent', 'jest'], { env }),
    conformance: () => run([process.execPath, 'tests/conformance/run.mjs'], { env }),
    fuzz: () => run([process.execPath, 'tests/fuzz/run.mjs', '--seed', '1', '--seconds', '60'], { env }),
    validation: () => run([process.execPath, 'tests/validation/run.mjs', modules]),
  },
  process.argv.slice(2),
);
rmSync(modules, { recursive: true });
