#!/usr/bin/env node
// The `ambrotype` command.

import { readFile } from 'node:fs/promises';
import { AmbrotypeError } from '../errors.js';
import { build } from './build.js';
import { type Command, HELP, type Invocation, UsageError, readCommandLine } from './command-line.js';
import { check, explain } from './inspect.js';
import { bench, tune } from './measure.js';
import { note } from './report.js';
import { run } from './run.js';
import { types } from './types.js';

const EXIT = { success: 0, failure: 1, usage: 2, interrupted: 130 };
const LINGER_MS = 50;

/** Each gives whether all went well. */
const COMMANDS: Readonly<Record<Command, (invocation: Invocation) => Promise<boolean>>> = {
  run,
  check,
  explain,
  bench,
  tune,
  build,
  types,
};

async function version(): Promise<string> {
  const manifest = await readFile(new URL('../../package.json', import.meta.url), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}

async function main(signal: AbortSignal): Promise<number> {
  let program = '';
  try {
    const invocation = readCommandLine(process.argv.slice(2), signal);
    if (typeof invocation === 'string') {
      console.log(invocation === 'help' ? HELP : await version());
      return EXIT.success;
    }
    ({ program } = invocation);
    return (await COMMANDS[invocation.command](invocation)) ? EXIT.success : EXIT.failure;
  } catch (error) {
    if (signal.aborted) return EXIT.interrupted;
    if (error instanceof UsageError) {
      console.error(`ambrotype: ${error.message}\nTry 'ambrotype --help'.`);
      return EXIT.usage;
    }
    if (!(error instanceof AmbrotypeError)) throw error;
    note(`${error.line ? program : 'ambrotype'}: ${error.message}`);
    return EXIT.failure;
  }
}

// The first Ctrl-C clears away a file that is half written. A second ends the process at once.
const interruption = new AbortController();
process.once('SIGINT', () => {
  interruption.abort();
});
process.exitCode = await main(interruption.signal);
// Node would wait for a codec that is still at work, even in `process.exit`. The signal itself does not.
if (interruption.signal.aborted) setTimeout(() => process.kill(process.pid, 'SIGINT'), LINGER_MS).unref();
