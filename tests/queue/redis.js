// A real Redis for one test, on a free port of the loopback address.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { which } from '../../scripts/lib/shell.mjs';

const HOST = '127.0.0.1';

async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Gives `{ url, stop }` once the server itself says that it listens. It saves nothing. */
export async function startRedis(folder) {
  const program = which('redis-server');
  if (!program) throw new Error('redis-server is not installed');
  const port = await freePort();
  const server = spawn(program, ['--bind', HOST, '--port', String(port), '--save', '', '--dir', folder]);
  const closed = once(server, 'close');
  let log = '';
  await new Promise((resolve, reject) => {
    server.stdout.on('data', (text) => (log += text).includes('Ready to accept connections') && resolve());
    closed.then(() => reject(new Error(`redis-server stopped:\n${log}`)), reject);
  });
  async function stop() {
    server.kill('SIGKILL');
    await closed;
  }
  return { url: `redis://${HOST}:${port}`, stop };
}
