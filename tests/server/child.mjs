// The service in a process of its own, which tells its parent its port, its log and, when asked, its memory.

import { setTimeout as sleep } from 'node:timers/promises';
import { createService } from '../../examples/server/service.mjs';

const server = createService({ ...JSON.parse(process.argv[2]), log: (line) => process.send({ line }) });
server.listen(0, '127.0.0.1', () => process.send({ port: server.address().port }));
process.on('disconnect', () => process.exit());
process.on('message', async () => {
  globalThis.gc();
  await sleep(20); // Native memory is given back after the collection.
  globalThis.gc();
  process.send({ memory: process.memoryUsage() });
});
