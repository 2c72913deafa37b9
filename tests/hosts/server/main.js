import { runJobs } from './jobs.js';

runJobs({ withFiles: !process.argv.includes('pixels') }).then((report) => console.log(JSON.stringify(report)));
