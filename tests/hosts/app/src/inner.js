import { runJobs } from './jobs.js';

runJobs().then(postMessage, (error) => postMessage(error.stack));
