// Exports a program ahead of time, as files that need neither the compiler nor this package.

import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { type CheckReport, type Request, loadCompiler } from '../compiler/binding.js';
import { checkProgram } from '../compiler/check.js';
import { AmbrotypeError, type Diagnostic } from '../errors.js';
import { declarations } from './declarations.js';
import type { Description } from './description.js';
import { entryModule, kernelName } from './entry.js';
import { FORMAT, MARK } from './format.js';
import { header } from './header.js';
import { type LayoutName, makeKernels } from './kernels.js';
import { link } from './link.js';

export const SUFFIXES = ['.wasm', '.js', '.d.ts', '.h'] as const;

export interface Exported {
  readonly files: Readonly<Record<(typeof SUFFIXES)[number], Uint8Array | string>>;
  readonly warnings: readonly Diagnostic[];
}

/** Engines allow a function no more. */
const MOST_ARGUMENTS = 1000;

function ownFile(name: string): Promise<Buffer> {
  return readFile(new URL(name, import.meta.url));
}

function checkArgumentCount({ inputs, params, outputs }: CheckReport): void {
  const count = inputs.length + params.length + outputs.length;
  if (count <= MOST_ARGUMENTS) return;
  throw new AmbrotypeError(
    'limit',
    `an export has at most ${MOST_ARGUMENTS} buffers and params, but this has ${count}`,
  );
}

function fingerprintOf(parts: readonly (Uint8Array | string)[]): number {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest().readInt32LE();
}

/** Bundlers find the module by exactly this form of `new URL`. */
function loaderScript(bundle: string, name: string, description: Description): string {
  const location = `new URL(${JSON.stringify(`./${encodeURIComponent(name)}.wasm`)}, import.meta.url)`;
  return `${bundle.trimEnd()}
const description = ${JSON.stringify(description)};
export const AmbrotypeError = loader.AmbrotypeError;
export const load = loader.createLoad(description, () => ${location});
`;
}

/** `name` is that of the files, without a suffix. */
export async function exportProgram(
  name: string,
  request: Request,
  layouts: readonly LayoutName[],
  signal: AbortSignal,
): Promise<Exported> {
  const compiler = await loadCompiler();
  const { report, bytes: guard } = checkProgram(compiler, request);
  checkArgumentCount(report);
  const kernels = makeKernels(compiler, request, report, layouts);
  const modules = [
    ['driver', await ownFile('../driver.wasm')] as const,
    ['guard', guard] as const,
    ...kernels.map(({ bytes }, index) => [kernelName(index), bytes] as const),
  ];
  const fingerprint = fingerprintOf([JSON.stringify(report), ...modules.map(([, bytes]) => bytes)]);
  const { inputs, params, outputs, checks } = report;
  const arrangements = kernels.flatMap((kernel) => (kernel.arrangements ? [kernel.arrangements] : []));
  const description = { inputs, params, outputs, checks, fingerprint, arrangements };

  const banner = `/* ${MARK}, in format ${FORMAT}. Do not edit. */\n`;
  const warnings = [report, ...kernels.map((kernel) => kernel.report)].flatMap((each) => each.warnings);
  return {
    files: {
      '.wasm': await link([['env', entryModule(report, kernels, fingerprint)], ...modules], signal),
      '.js': banner + loaderScript(String(await ownFile('loader.txt')), name, description),
      '.d.ts': banner + declarations(String(await ownFile('loader/types.d.ts')), report),
      '.h': banner + header(name, report),
    },
    warnings: [...new Map(warnings.map((warning) => [warning.message, warning])).values()],
  };
}
