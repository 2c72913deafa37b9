// Bundles the loader that `ambrotype build` copies into each export.

import path from 'node:path';

/** The loader uses none of the code that finds the package's files, but Vite would bundle those files regardless. */
const withoutAssets = {
  name: 'without-assets',
  enforce: 'pre',
  transform: (code) => code.replaceAll('import.meta.url', 'undefined'),
};

/**
 * The result is a script that declares the variable `loader`.
 * @param {string} emitted the folder of the compiled wrapper
 */
export async function bundleLoader(emitted) {
  const { build } = await import('vite');
  const folder = path.join(emitted, 'export');
  const entry = path.join(folder, 'loader/index.js');
  await build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    plugins: [withoutAssets],
    resolve: { alias: [{ find: /^.*\/allocation\.js$/, replacement: path.join(folder, 'loader/no-allocations.js') }] },
    build: {
      outDir: folder,
      emptyOutDir: false,
      target: 'es2022',
      lib: { entry, name: 'loader', formats: ['iife'], fileName: () => 'loader.txt' },
      // The annotations tell a user's bundler to leave Node's modules alone.
      rolldownOptions: { output: { comments: { annotation: true } } },
    },
  });
}
