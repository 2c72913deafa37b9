// The commands that run nothing.

import { AmbrotypeError } from '../errors.js';
import { loadBinaryen } from '../export/link.js';
import type { Pipeline } from '../pipeline.js';
import type { Invocation } from './command-line.js';
import { describe } from './convert.js';
import { onlyArguments, standIns } from './inputs.js';
import { isModule } from './program-file.js';
import { compileFile, loadProgram, readProgram, reportWarnings } from './program.js';
import { complain } from './report.js';

/** Some errors show only when code is made, which takes arguments. A program may well refuse made-up ones. */
export async function tryMakingCode(pipeline: Pipeline): Promise<void> {
  const args = await standIns(pipeline.signature.inputs);
  try {
    pipeline.explain(args);
  } catch (error) {
    if (!(error instanceof AmbrotypeError && ['argument', 'require', 'bounds'].includes(error.code))) throw error;
  }
}

function summarize({ signature: { inputs, params, outputs } }: Pipeline): string {
  const takes = inputs.map(({ name, type, extents }) => `${name}: ${describe(type, extents)}`);
  const settings = params.map(({ name, type }) => `${name}: ${type}`);
  const gives = outputs.map(({ name, type, extents }) => `${name}: ${describe(type, extents)}`);
  return `(${[...takes, ...settings].join(', ')}) -> ${gives.join(', ')}`;
}

/** One bad program does not stop the rest. Gives whether all were sound. */
export async function forEachProgram(
  { program, files, signal }: Invocation,
  use: (file: string) => Promise<void>,
): Promise<boolean> {
  let areAllSound = true;
  for (const file of [program, ...files]) {
    signal.throwIfAborted();
    try {
      await use(file);
    } catch (error) {
      if (!(error instanceof AmbrotypeError)) throw error;
      complain(file, error);
      areAllSound = false;
    }
  }
  return areAllSound;
}

export function check(invocation: Invocation): Promise<boolean> {
  return forEachProgram(invocation, async (file) => {
    const program = await readProgram(file, invocation.options);
    const pipeline = await compileFile(file, program);
    if (isModule(program.source)) {
      console.log(`${file}: ok, a module`);
      return;
    }
    await tryMakingCode(pipeline);
    reportWarnings(pipeline, file);
    console.log(`${file}: ok ${summarize(pipeline)}`);
  });
}

async function toText(wasm: Uint8Array): Promise<string> {
  return (await loadBinaryen('--wasm')).readBinary(wasm).emitText();
}

export async function explain(invocation: Invocation): Promise<boolean> {
  const { program, options } = invocation;
  const pipeline = await loadProgram(program, options);
  const args = await onlyArguments(pipeline, invocation);
  const { schedule, loops, rewrites, reasons, wasm, passes = [] } = pipeline.explain(args, { passes: options.passes });
  reportWarnings(pipeline, program);
  const sections = [`// schedule\n${schedule}`, `// loops\n${loops}`];
  const findings = rewrites.map(({ name, stage, description }) => `${name}: ${stage} ${description}`);
  if (findings.length > 0) sections.push(`// rewrites\n${findings.join('\n')}`);
  const why = reasons.map(({ stage, description }) => `${stage} ${description}`);
  if (why.length > 0) sections.push(`// reasons\n${why.join('\n')}`);
  for (const { name, ms, result } of passes) sections.push(`// pass ${name}, ${ms.toFixed(2)} ms\n${result}`);
  if (options.wasm) sections.push(`// wasm, ${wasm.length} bytes\n${await toText(wasm)}`);
  console.log(sections.map((section) => section.trimEnd()).join('\n\n'));
  return true;
}
