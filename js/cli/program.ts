// Compiles the program that the command line names, and reads its params.

import path from 'node:path';
import { compile } from '../compile.js';
import type { Request } from '../compiler/binding.js';
import { AmbrotypeError, unknownName } from '../errors.js';
import { type Scalar, checkParam } from '../compiler/params.js';
import type { Pipeline } from '../pipeline.js';
import type { ProgramFile } from '../program-types.js';
import { MOST_WORKERS } from '../compiler/abi.js';
import { type Options, UsageError, asUsage, filesByName, pairs, wholeNumber } from './command-line.js';
import { importerOf, isModule, readProgramFile, readText } from './program-file.js';
import { complain, note } from './report.js';

function scalar(name: string, text: string): Scalar {
  if (text === 'true' || text === 'false') return text === 'true';
  if (text.trim() === '' || Number.isNaN(Number(text))) {
    throw new UsageError(`'${name}' must be a number, true or false, but is '${text}'`);
  }
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
}

export interface ProgramText extends ProgramFile {
  readonly constants?: Record<string, Scalar>;
  readonly schedule?: string | undefined;
}

export async function readProgram(file: string, options: Options): Promise<ProgramText> {
  const constants = Object.fromEntries(pairs('const', options.const).map(([name, text]) => [name, scalar(name, text)]));
  let { schedule } = options;
  if (schedule !== undefined && schedule !== 'auto' && schedule !== 'reference') schedule = await readText(schedule);
  const modules: Record<string, string> = {};
  const named = (options.module ?? []).map((module): [string, string] => [path.parse(module).name, module]);
  for (const [name, module] of filesByName('module', named)) modules[name] = await readText(module);
  const warn = (text: string): void => {
    note(`${file}: warning: ${text}`);
  };
  return { ...(await readProgramFile(file, modules, { warn })), constants, schedule };
}

export function compileText({ source, ...options }: ProgramText, threads?: number): Promise<Pipeline> {
  return compile(source, { ...options, threads }).catch((error: unknown) => {
    // Of the options, only the consts are left for the compiler to check.
    const isConstWrong = error instanceof AmbrotypeError && error.code === 'argument' && !error.line;
    throw isConstWrong ? new UsageError(error.message.replace('argument error: ', '')) : error;
  });
}

/** A module has no outputs, so what is compiled for it only imports it. */
export function compileFile(file: string, text: ProgramText): Promise<Pipeline> {
  return compileText(isModule(text.source) ? importerOf(file, text) : text);
}

export async function loadProgram(file: string, options: Options): Promise<Pipeline> {
  const threads = wholeNumber('threads', options.threads, 1, MOST_WORKERS);
  return compileText(await readProgram(file, options), threads);
}

/** For calling the compiler directly, once the text has passed the checks of `compile`. */
export function requestFor(text: ProgramText): Request {
  const constants = Object.entries(text.constants ?? {}).map(([name, value]) => [name, String(value)] as const);
  const { source, schedule, modules } = text;
  return { source, schedule, constants, modules: Object.entries(modules), sharedMemory: false };
}

/** Checked here, so that a wrong one is reported once and not for every file. */
export function readParams({ signature: { params } }: Pipeline, options: Options): Record<string, Scalar> {
  const given = new Map(pairs('set', options.set));
  const names = params.map(({ name }) => name);
  return asUsage(() => {
    for (const name of given.keys()) {
      if (names.length === 0) throw new UsageError(`cannot set '${name}': the program has no params`);
      if (!names.includes(name)) throw unknownName('param', name, names);
    }
    const values = params.map((param) => {
      const text = given.get(param.name);
      return [param.name, checkParam(param, text === undefined ? undefined : scalar(param.name, text))] as const;
    });
    return Object.fromEntries(values);
  });
}

export function reportWarnings({ warnings }: Pipeline, file: string): void {
  for (const warning of warnings) complain(file, warning);
}
