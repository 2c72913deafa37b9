import { convert } from './jobs.js';
import { upload } from './upload.js';

function inWorker(...args) {
  const worker = new Worker(new URL('./inner.js', import.meta.url), { type: 'module' });
  worker.postMessage(args);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}

Object.assign(globalThis, { inPage: convert, inWorker, upload });
