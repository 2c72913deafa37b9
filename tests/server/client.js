import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';

/** Calls `use` with ways to talk to a service that has these limits, and then stops it. */
export async function withService(limits, use) {
  const child = fork(new URL('child.mjs', import.meta.url), [JSON.stringify(limits)], {
    execArgv: ['--expose-gc', '--max-semi-space-size=2'],
  });
  const agent = new Agent({ keepAlive: true });
  const next = (key, pattern = /./) =>
    new Promise((resolve) => {
      child.on('message', function listen(message) {
        if (!(key in message && pattern.test(message[key]))) return;
        child.off('message', listen);
        resolve(message[key]);
      });
    });
  const port = await next('port');
  const begin = (path, options) => request({ host: '127.0.0.1', port, agent, method: 'POST', path, ...options });
  try {
    await use({
      begin,
      post: (path, body, options) => answerTo(begin(path, options).end(body)),
      logged: (pattern) => next('line', pattern),
      memory: () => child.send('memory') && next('memory'),
    });
  } finally {
    agent.destroy();
    child.kill();
  }
}

export async function answerTo(outgoing) {
  const [response] = await once(outgoing, 'response');
  const body = Buffer.concat(await response.toArray());
  return { status: response.statusCode, type: response.headers['content-type'], vary: response.headers.vary, body };
}
