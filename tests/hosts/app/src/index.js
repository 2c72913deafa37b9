import { runJobs, runOnGpu } from './jobs.js';

globalThis.inPage = runJobs;
globalThis.onGpu = runOnGpu;

globalThis.inWorker = () =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL('./inner.js', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
