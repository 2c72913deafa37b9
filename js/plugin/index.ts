// Lets a bundler import .ambro files, and fails the build for one that does not compile.

import { type UnpluginInstance, createUnplugin } from 'unplugin';
import { tryMakingCode } from '../cli/inspect.js';
import { isModule, readProgramFile } from '../cli/program-file.js';
import { writeDeclarations } from '../cli/types.js';
import { compile } from '../compile.js';
import { AmbrotypeError, type Diagnostic } from '../errors.js';
import { FLAG, checkOptions } from '../options.js';
import type { ProgramFile } from '../program-types.js';

export interface PluginOptions {
  /** Keeps each imported file's declarations up to date, as `ambrotype types` would. */
  readonly types?: boolean;
}

/** With a query, such as Vite's `?raw`, the file is the bundler's own affair. */
const SUFFIX = /\.ambro$/i;

/** A module is checked by a program that only imports it. Its `def`s are checked where they are called. */
async function checkFile({ source, modules }: ProgramFile): Promise<readonly Diagnostic[]> {
  const pipeline = isModule(source)
    ? await compile('import "."; output out: u8[]; out() = 0', { modules: { ...modules, '.': source } })
    : await compile({ source, modules });
  await tryMakingCode(pipeline);
  return pipeline.warnings;
}

const plugin: UnpluginInstance<PluginOptions | undefined, false> = createUnplugin((options = {}) => {
  checkOptions(options, { types: FLAG });
  return {
    name: 'ambrotype',
    // Vite builds a worker with plugins of its own. It joins this list to the project's.
    vite: { config: () => ({ worker: { plugins: () => [plugin.vite(options)] } }) },
    load: {
      filter: { id: SUFFIX },
      async handler(file) {
        const watch = (each: string): void => {
          this.addWatchFile(each);
        };
        watch(file);
        try {
          const program = await readProgramFile(file, {}, watch);
          for (const { message } of await checkFile(program)) this.warn(`${file}: ${message}`);
          if (options.types) await writeDeclarations(file);
          const value = isModule(program.source) ? program.source : program;
          return `export default JSON.parse(${JSON.stringify(JSON.stringify(value))});`;
        } catch (error) {
          if (!(error instanceof AmbrotypeError)) throw error;
          // Bundlers print the stack, which is of no use here.
          const message = `${file}: ${error.message}`;
          throw Object.assign(new Error(message), { stack: message });
        }
      },
    },
  };
});

export default plugin;
