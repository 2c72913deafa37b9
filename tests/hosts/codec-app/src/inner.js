import { convert } from './jobs.js';

onmessage = async ({ data }) => postMessage(await convert(...data));
