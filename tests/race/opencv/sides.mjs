// Each side of the race is a process that answers a line of JSON with a line of JSON, or with `{ error }`:
//
//   { load, lines, arguments, result }   Runs the workload `load` once, and writes its values to the file `result` as
//                                        f64. OpenCV runs `lines` on `arguments` instead. The answer is `{ version }`.
//   { time: true }                       Runs it several times more. The answer is `{ ms, busy? }`, the least time.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { installFromConda } from '../../../scripts/lib/conda.mjs';
import { installNode } from '../../../scripts/lib/host-tools.mjs';

function start(program, script) {
  const child = spawn(program, [fileURLToPath(new URL(script, import.meta.url))], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on('error', () => {}); // A side that has ended is reported by the answer that it does not give.
  async function ask(request) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error(`${program} has ended`);
    const answer = JSON.parse(value);
    if (answer.error) throw new Error(answer.error.split('\n')[0]);
    return answer;
  }
  return { ask, stop: () => child.stdin.end() };
}

export async function startSides() {
  const python = await installFromConda('opencv', 'py-opencv=5.0.0', 'python');
  const node26 = await installNode(26);
  return {
    opencv: start(python, 'opencv.py'),
    ours: start(process.execPath, 'ambrotype.mjs'),
    node26: start(node26, 'ambrotype.mjs'),
  };
}
