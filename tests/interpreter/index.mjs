// An interpreter for the language that shares nothing with the compiler. See docs/testing.md.

import { Expander } from './expander.mjs';
import { Frame } from './frame.mjs';
import { parse } from './parser.mjs';
import { Refusal } from './refusal.mjs';
import { Stage } from './stages.mjs';
import { ARRAYS } from './types.mjs';

export { Refusal };

function outputOf(name, { type, shape }, stage) {
  if (!(stage instanceof Stage)) throw new Refusal('name', `no stage defines the output ${name}`);
  if (stage.dimensions !== shape.length || stage.types.length > 1) {
    throw new Refusal('type', `the stage ${name} does not fit its output`);
  }
  return {
    type,
    shape,
    get: (...point) => stage.at(Int32Array.from(point)),
    toArray() {
      const data = new ARRAYS[type](shape.reduce((count, extent) => count * extent, 1));
      const frame = new Frame(shape.length);
      const ranges = shape.map((end) => ({ start: 0, end }));
      let index = 0;
      frame.sweep(ranges, () => {
        data[index++] = stage.at(frame.point);
      });
      return data;
    },
  };
}

/**
 * Gives the outputs by name, each as `{ type, shape, get(x, y, ...), toArray() }`. Only the points asked
 * for are computed, with those that they read, and `toArray` has the first dimension innermost.
 *
 * `args` holds params and inputs. An input is a typed array, `{ data, width, height, channels? }` or
 * `{ data, shape, stride?, offset? }`. `modules` holds the text of each module that is imported.
 */
export function interpret(source, args = {}, { constants = {}, modules = {} } = {}) {
  const expander = new Expander(args, constants, modules);
  expander.visitAll(parse(source), expander.top);
  const [unused] = expander.unusedArguments;
  if (unused) throw new Refusal('argument', `the program has no input or param ${unused}`);
  const outputs = [...expander.outputs].map(([name, output]) => [
    name,
    outputOf(name, output, expander.top.find(name)),
  ]);
  return Object.fromEntries(outputs);
}
