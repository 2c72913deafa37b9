// The schedules that `tune` chooses among. The public API reaches them only by timing, so this asks the
// package's compiler for their text.

import { existsSync } from 'node:fs';

/**
 * Gives a function from a program, its buffers and steps away from 'auto' to the text of that schedule.
 * A stand-in for the package has no compiler, and gets none.
 */
export async function loadKnobs(entry) {
  if (!existsSync(new URL('compiler.js', entry))) return undefined;
  const { loadCompiler } = await import(new URL('compiler.js', entry));
  const { classifyAll, createLayouts } = await import(new URL('buffers/layout.js', entry));
  const compiler = await loadCompiler();
  return (source, views, steps) => {
    const request = { source, schedule: 'auto', constants: [], modules: [], sharedMemory: false };
    const { inputs, outputs, knobs } = compiler.check(request).report;
    const buffers = [...inputs, ...outputs].map((declaration) => {
      const { shape = [], stride = [] } = views[declaration.name] ?? {};
      return { declaration, shape, stride };
    });
    const layouts = createLayouts(buffers.length);
    classifyAll(buffers, layouts);
    const settings = knobs.map(({ min, max }, index) => Math.min(max, Math.max(min, steps[index])));
    return compiler.generate({ ...request, layouts, knobs: settings, explain: true }).report.schedule;
  };
}
