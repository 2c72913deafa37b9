// A user's own step. Its text is a module of its own, so errors count lines in that text.

import type { BufferArgument } from '../../buffers/forms.js';
import { loadCompiler } from '../../compiler/binding.js';
import { AmbrotypeError, badArgument, unknownName } from '../../errors.js';
import { checkOptions, isObject } from '../../options.js';
import type { Code, Draft } from '../draft.js';
import { FLAG, check, real } from '../quantity.js';
import { formOf } from '../source.js';
import type { Step } from '../step.js';

export type StepArguments = Readonly<Record<string, number | BufferArgument | undefined>>;

const NUMBER = real('argument', -3e38, 3e38);
const FIXED_ARGUMENTS = ['src', 'w', 'h'];
const MOST_REMEMBERED = 64;

/** By text. The oldest is first. */
const remembered = new Map<string, readonly string[]>();

async function argumentNames(module: string, text: string): Promise<readonly string[]> {
  const known = remembered.get(text);
  if (known) return known;
  const { report } = (await loadCompiler()).check({
    source: `import "${module}"\noutput none: u8[]\nnone() = 0`,
    modules: [[module, text]],
    schedule: undefined,
    constants: [],
    sharedMemory: false,
  });
  const names = report.imports[module].step as readonly string[] | undefined;
  if (!names || names.length < FIXED_ARGUMENTS.length) {
    throw new AmbrotypeError('name', `apply needs a 'def step(${FIXED_ARGUMENTS.join(', ')}, ...)' in its source`);
  }
  if (remembered.size === MOST_REMEMBERED) remembered.delete([...remembered.keys()][0]);
  remembered.set(text, names.slice(FIXED_ARGUMENTS.length));
  return names.slice(FIXED_ARGUMENTS.length);
}

function declare(draft: Draft, name: string, value: number | BufferArgument | undefined): Code {
  if (value === undefined) throw new AmbrotypeError('argument', `the step's argument '${name}' is missing`);
  if (typeof value === 'number') return draft.alias(draft.param(NUMBER, value), name);
  const { type, rank } = formOf(`the argument '${name}'`, value);
  const extents = Array.from({ length: rank }, () => draft.name('extent'));
  return draft.alias(draft.call('repeat_edge', draft.input(name, value, type, extents)), name);
}

export function apply(text: string, args: StepArguments, options: { readonly alpha?: boolean }): Step {
  if (typeof text !== 'string') throw badArgument("the step's source", 'a string', text);
  if (!isObject(args)) throw badArgument("the step's arguments", 'an object of numbers and buffers by name', args);
  checkOptions(options, { alpha: FLAG });
  const values = new Map(Object.entries(args));
  for (const [name, value] of values) {
    if (typeof value !== 'object' && value !== undefined) check(`the argument '${name}'`, value, NUMBER);
  }
  const setsAlpha = options.alpha;

  return async (picture) => {
    const { draft, frame } = picture;
    const module = `step_${Object.keys(draft.modules).length + 1}`;
    draft.modules[module] = text;
    const names = await argumentNames(module, text).catch((error: unknown) => {
      throw draft.reword(error);
    });
    for (const name of values.keys()) {
      if (!names.includes(name)) throw unknownName('argument', name, names);
    }
    const rgba = draft.call('pixels.clipped', draft.call('pixels.with_alpha', picture.colour(), picture.alpha(), 3));
    const given = [draft.call('repeat_edge', rgba, frame.w, frame.h), frame.w, frame.h];
    for (const [index, code] of given.entries()) draft.alias(code, FIXED_ARGUMENTS[index]);
    const own = names.map((name) => declare(draft, name, values.get(name)));
    const stage = draft.alias(draft.name('applied'), 'step');
    draft.write(`let ${stage} = { import "${module}"; step(${[...given, ...own].join(', ')}) }`);

    const floats = draft.name('floats');
    draft.write(`${floats}(x, y, c) = f32(${stage}(x, y, c))`, "'step' must return a stage of numbers over (x, y, c)");
    const result = picture.asRgb().withColour(floats);
    return setsAlpha ? result.withAlpha(draft.call('pixels.clipped', draft.call('pixels.channel', floats, 3))) : result;
  };
}
