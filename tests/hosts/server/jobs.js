import { Worker } from 'node:worker_threads';
import { SIDE, hear, turnBothWays } from './src/threaded-jobs.js';

const { emit } = Worker.prototype;
Worker.prototype.emit = function (event, message) {
  if (event === 'message') hear(message);
  return emit.call(this, event, message);
};

export async function runJobs({ withFiles } = {}) {
  const src = { data: new Uint8Array(4 * SIDE * SIDE), width: SIDE, height: SIDE };
  return (await turnBothWays(src, { withFiles })).results;
}
