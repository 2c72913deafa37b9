import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { AmbrotypeError } from 'ambrotype';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Each element depends on its neighbour and on where it is, so a misplaced one shows. */
export const MARK = `
  input src: u8[w, h, ch]
  output out: u8[w, h, ch]
  let edge = repeat_edge(src)
  out(x, y, c) = (edge(x - 1, y, c) + 2 * edge(x, y + 1, c) + 3 * x + 5 * y + 7 * c) & 255`;

/** What MARK gives for the picture `at`, in the order of `valuesOf`. */
export function marked([w, h, ch], at) {
  const value = (x, y, c) =>
    (at(Math.max(x - 1, 0), y, c) + 2 * at(x, Math.min(y + 1, h - 1), c) + 3 * x + 5 * y + 7 * c) & 255;
  return coordinates([w, h, ch]).map((point) => value(...point));
}

/** The work grows with `rounds`, and the memory does not. */
export const SLOW = `
  param rounds: i32
  param side: i32 = 256
  output out: i32[side, side]
  out(x, y) = 1 + sum(((x + k) * (y - k)) & 1 for k in 0..rounds)`;

export function slowAt(x, y, rounds) {
  let total = 1;
  for (let k = 0; k < rounds; k++) total += ((x + k) * (y - k)) & 1;
  return total;
}

export const picture = (x, y, c = 0) => (x * 37 + y * 101 + c * 59 + x * y) & 255;

/** All points, with the first dimension innermost. */
export function coordinates(shape) {
  return shape.reduce(
    (points, extent) => Array.from({ length: extent }, (_, at) => points.map((point) => [...point, at])).flat(),
    [[]],
  );
}

export function indexOf({ stride, offset = 0 }, point) {
  return point.reduce((index, at, dimension) => index + at * stride[dimension], offset);
}

export function valuesOf(view) {
  const { data } = view;
  return coordinates(view.shape).map((point) => data[indexOf(view, point)]);
}

export function paint(view, at = picture) {
  const { data } = view;
  for (const point of coordinates(view.shape)) data[indexOf(view, point)] = at(...point);
  return view;
}

export function interleaved(width, height, channels, at = picture) {
  const data = new Uint8Array(width * height * channels);
  return paint({ data, shape: [width, height, channels], stride: [channels, width * channels, 1] }, at);
}

export function seededRandom(seed) {
  return (count) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * count);
  };
}

/** Gives the error, once it has the code and a message that matches. */
export async function expectError(action, code, message) {
  const error = await (async () => action())().then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(AmbrotypeError);
  expect({ code: error.code, message: error.message }).toEqual({ code, message: expect.stringMatching(message) });
  return error;
}

/** Runs a module in a process of its own, and gives what it prints. It must end by itself. */
export async function runModule(text, flags = []) {
  const args = [...flags, '--input-type=module', '--eval', text];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT, timeout: 50_000 });
  return stdout.trim();
}

/** Runs `scenario(ambrotype, ...args)` in a process of its own. Arguments and result travel as JSON. */
export async function inOwnProcess(scenario, args = [], { flags, prelude = '' } = {}) {
  const call = `(${scenario})(await import('ambrotype'), ...${JSON.stringify(args)})`;
  return JSON.parse(await runModule(`${prelude}; console.log(JSON.stringify(await ${call}));`, flags));
}

/** A prelude under which the first so many workers end before they load. `terminate` might come once they are at work. */
export const stillbornWorkers = (count) => `
  import threads from 'node:worker_threads';
  import { syncBuiltinESMExports } from 'node:module';
  let births = 0;
  threads.Worker = class extends threads.Worker {
    constructor(...args) {
      super(...(++births <= ${count} ? ['process.exit(1)', { eval: true, execArgv: [] }] : args));
    }
  };
  syncBuiltinESMExports()`;
