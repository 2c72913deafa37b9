// Queues a job for each file in a folder, and waits for them all.

import { mkdir, readdir } from 'node:fs/promises';
import path from 'node:path';
import { Queue, QueueEvents } from 'bullmq';
import { QUEUE, connection, quit, reportError } from './settings.mjs';

const RETRIES = { attempts: 3, backoff: { type: 'exponential', delay: 1000 } };

async function filesIn(folder) {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isDirectory() || entry.name.startsWith('.') ? [] : entry.name)).sort();
}

if (process.argv.length !== 4) quit('usage: node submit.mjs INPUT_FOLDER OUTPUT_FOLDER');
const [from, to] = process.argv.slice(2).map((folder) => path.resolve(folder));
const names = await filesIn(from).catch((error) => quit(error.message));
await mkdir(to, { recursive: true }).catch((error) => quit(error.message));

const queue = new Queue(QUEUE, { connection, defaultJobOptions: RETRIES }).on('error', reportError);
const events = new QueueEvents(QUEUE, { connection }).on('error', reportError);
await events.waitUntilReady();

// The old suffix stays, or a.jpg and a.png would have one result.
const jobs = await queue.addBulk(
  names.map((name) => ({ name, data: { input: path.join(from, name), output: path.join(to, `${name}.webp`) } })),
);

let failures = 0;
for (const job of jobs) {
  try {
    const { width, height } = await job.waitUntilFinished(events);
    console.log(`${job.name}: ${width} x ${height}`);
  } catch (error) {
    failures++;
    console.error(`${job.name} failed: ${error.message}`);
  }
  await job.remove();
}
console.log(`${jobs.length - failures} done, ${failures} failed`);
await Promise.all([queue.close(), events.close()]);
process.exitCode = failures > 0 ? 1 : 0;
