// Takes photos from the queue, one at a time, until it is stopped.

import { UnrecoverableError, Worker } from 'bullmq';
import { edit } from './edit.mjs';
import { QUEUE, connection, quit, reportError } from './settings.mjs';

/** Another try would end the same way. */
const FAULTS_OF_THE_FILE = ['format', 'limit'];

const lockMs = Math.round(1000 * Number(process.env.LOCK_SECONDS ?? 30));
if (!Number.isFinite(lockMs) || lockMs < 1000) quit('LOCK_SECONDS must be a number, at least 1');

/** `toFile` renames a whole file into place, so a job may be cut short, or done twice. */
async function develop({ data: { input, output } }) {
  console.log(`started ${input}`);
  try {
    return await edit(input).toFile(output);
  } catch (error) {
    throw FAULTS_OF_THE_FILE.includes(error.code) ? new UnrecoverableError(error.message) : error;
  }
}

const worker = new Worker(QUEUE, develop, {
  connection,
  lockDuration: lockMs,
  stalledInterval: Math.round(lockMs / 4),
  maxStalledCount: 5,
});
worker.on('error', reportError);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => worker.close());
