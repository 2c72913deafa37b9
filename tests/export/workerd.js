// Runs a worker in the real workerd, on loopback and with no way out to a network.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const { default: WORKERD } = createRequire(import.meta.url)('workerd');
const CONTROL_FD = 3;

function configuration(modules, date) {
  const entries = modules.map(
    (name) => `(name = "${name}", ${/\.wasm$/.test(name) ? 'wasm' : 'esModule'} = embed "${name}")`,
  );
  return `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (modules = [${entries.join(', ')}], compatibilityDate = "${date}")),
        (name = "internet", network = (allow = [])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
}

/** Calls `use` with the worker's origin. `modules` are files in `folder`, and the first is the worker. */
export async function withWorker(folder, modules, date, use) {
  const file = path.join(folder, 'config.capnp');
  writeFileSync(file, configuration(modules, date));
  const stdio = ['ignore', 'ignore', 'pipe', 'pipe'];
  const child = spawn(WORKERD, ['serve', file, `--control-fd=${CONTROL_FD}`], { cwd: folder, stdio });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const closed = once(child, 'close');
  try {
    const [message] = await Promise.race([once(child.stdio[CONTROL_FD], 'data'), closed.then(() => [])]);
    if (!message) throw new Error(`workerd did not start:\n${log}`);
    return await use(`http://127.0.0.1:${JSON.parse(message).port}`);
  } finally {
    child.kill('SIGKILL');
    await closed;
  }
}
