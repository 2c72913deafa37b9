// The plans that `tune` chooses among. The public API reaches them only by timing, so this asks the
// package's compiler for them.

import { existsSync } from 'node:fs';

/** Gives a function from a program and its buffers to one from tweaks to the compiler's report. */
export async function loadPlanner(entry) {
  const { loadCompiler } = await import(new URL('compiler/binding.js', entry));
  const { classifyAll, createLayouts } = await import(new URL('buffers/layout.js', entry));
  const compiler = await loadCompiler();
  return (source, views) => {
    const request = { source, schedule: 'auto', constants: [], modules: [], sharedMemory: false };
    const { inputs, outputs } = compiler.check(request).report;
    const buffers = [...inputs, ...outputs].map((declaration) => {
      const { shape = [], stride = [] } = views[declaration.name] ?? {};
      return { declaration, shape, stride };
    });
    const layouts = createLayouts(buffers.length);
    classifyAll(buffers, layouts);
    return (tweaks) => compiler.generate({ ...request, layouts, tweaks, explain: true }).report;
  };
}

/**
 * Gives a function from a program, its buffers and some numbers to the text of a schedule. Each number but 0
 * picks one of the planner's decisions, and a candidate for it. A stand-in for the package gets none.
 */
export async function loadTweaks(entry) {
  if (!existsSync(new URL('compiler/binding.js', entry))) return undefined;
  const plannerFor = await loadPlanner(entry);
  return (source, views, picks) => {
    const plan = plannerFor(source, views);
    const { decisions } = plan([]);
    const tweaks = picks
      .filter((pick) => pick > 0 && decisions.length > 0)
      .map((pick) => {
        const { stage, kind } = decisions[pick % decisions.length];
        return [stage, kind, Math.floor(pick / decisions.length)];
      });
    return plan(tweaks).schedule;
  };
}
