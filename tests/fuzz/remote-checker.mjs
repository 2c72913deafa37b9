import { fork } from 'node:child_process';
import { once } from 'node:events';

// Compiled modules pile up in the package's cache and in the engine, so a process serves only this many.
const CASES_PER_PROCESS = 4000;

/** Checks cases in a child process, and turns its crashes and hangs into verdicts. */
export class RemoteChecker {
  /** `entry` is the URL of the package's main module. */
  constructor(entry) {
    this.entry = entry;
    this.child = undefined;
  }

  /** The child's next message, or a verdict on why none came. */
  async answer(timeoutMs) {
    const { child } = this;
    const settled = new AbortController();
    const { signal } = settled;
    let timer;
    const answer = await Promise.race([
      once(child, 'message', { signal }).then(([message]) => message),
      once(child, 'close', { signal }).then(([code, cause]) => ({
        outcome: 'failed',
        reason: 'crash',
        detail: `the process ended with ${cause ?? `status ${code}`}\n${this.errorOutput}`,
      })),
      new Promise((resolve) => {
        timer = setTimeout(resolve, timeoutMs, {
          outcome: 'failed',
          reason: 'hang',
          detail: `no answer in ${timeoutMs} ms`,
        });
      }),
    ]);
    clearTimeout(timer);
    settled.abort(null);
    return answer;
  }

  async start() {
    const options = { serialization: 'advanced', stdio: ['ignore', 'inherit', 'pipe', 'ipc'] };
    this.child = fork(new URL('child.mjs', import.meta.url), [this.entry], options);
    this.served = 0;
    this.errorOutput = '';
    this.child.stderr.on('data', (text) => {
      this.errorOutput += text;
    });
    const answer = await this.answer(60_000);
    if (answer !== 'ready') throw new Error(`${this.entry} did not load: ${answer.detail}`);
  }

  stop() {
    this.child?.kill('SIGKILL');
    this.child = undefined;
  }

  /** `request` is a case or the arguments of `generateCase`. */
  async check(request, timeoutMs) {
    if (!this.child) await this.start();
    // A child that has died is reported by its 'close' event.
    this.child.send(request, () => {});
    const verdict = await this.answer(timeoutMs);
    if (++this.served === CASES_PER_PROCESS || verdict.reason === 'crash' || verdict.reason === 'hang') this.stop();
    return verdict;
  }
}
