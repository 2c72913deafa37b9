// Lets a bundler import .ambro files, and fails the build for one that does not compile.

import { type UnpluginInstance, createUnplugin } from 'unplugin';
import { tryMakingCode } from '../cli/inspect.js';
import { type Listeners, SUFFIX, isModule, readProgramFile } from '../cli/program-file.js';
import { compileFile } from '../cli/program.js';
import { writeDeclarations } from '../cli/types.js';
import { AmbrotypeError } from '../errors.js';
import { FLAG, checkOptions } from '../options.js';

export interface PluginOptions {
  /** Keeps each imported file's declarations up to date, as `ambrotype types` would. */
  readonly types?: boolean;
}

/** Gives the file as JavaScript. */
async function translate(file: string, { types }: PluginOptions, listeners: Listeners): Promise<string> {
  const program = await readProgramFile(file, {}, listeners);
  const pipeline = await compileFile(file, program);
  await tryMakingCode(pipeline);
  for (const { message } of pipeline.warnings) listeners.warn(message);
  if (types) await writeDeclarations(file, program);
  const value = isModule(program.source) ? program.source : program;
  return `export default JSON.parse(${JSON.stringify(JSON.stringify(value))});`;
}

const plugin: UnpluginInstance<PluginOptions | undefined, false> = createUnplugin((options = {}, { framework }) => {
  checkOptions(options, { types: FLAG });
  let hasFailed = false;
  return {
    name: 'ambrotype',
    load: {
      // With a query, such as Vite's `?raw`, the file is the bundler's own affair.
      filter: { id: SUFFIX },
      async handler(file) {
        const watch = (each: string): void => {
          this.addWatchFile(each);
        };
        watch(file);
        const warnings: string[] = [];
        try {
          const code = await translate(file, options, { watch, warn: (text) => warnings.push(text) });
          for (const warning of warnings) this.warn(`${file}: ${warning}`);
          return code;
        } catch (error) {
          if (!(error instanceof AmbrotypeError)) throw error;
          hasFailed = true;
          // A warning may well be the cause, and an overlay shows only the error.
          const message = [`${file}: ${error.message}`, ...warnings].join('\n');
          // Bundlers print the stack, which is of no use here.
          if (framework !== 'esbuild') throw Object.assign(new Error(message), { stack: message });
          // esbuild watches nothing for a hook that throws.
          this.error(message);
          return '';
        }
      },
    },
    vite: {
      // Vite builds a worker with plugins of its own. It joins this list to the project's.
      config: () => ({ worker: { plugins: () => [plugin.vite(options)] } }),
      // Vite does not watch the modules of a file that failed, though the mend may be in one of them.
      hotUpdate({ file, modules, server }) {
        if (!hasFailed || modules.length > 0 || !SUFFIX.test(file)) return;
        hasFailed = false;
        server.ws.send({ type: 'full-reload' });
      },
    },
  };
});

export default plugin;
