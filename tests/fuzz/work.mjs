// The guard's estimate of a region's work, which the public API does not give.

import { existsSync } from 'node:fs';

/** Gives a function from a program, its inputs' shapes and params, and a region to a count of operations. */
export async function loadEstimate(entry) {
  if (!existsSync(new URL('run/admission.js', entry))) return undefined;
  const names = ['run/admission.js', 'compiler/program.js', 'compiler/binding.js', 'targets/wasm/heap.js'];
  const modules = await Promise.all(names.map((name) => import(new URL(name, entry))));
  const { Admission, Program, loadCompiler, loadHeap } = Object.assign({}, ...modules);
  const [compiler, heap] = await Promise.all([loadCompiler(), loadHeap()]);
  return (source, args, region) => {
    const request = { source, schedule: 'reference', constants: [], modules: [], sharedMemory: heap.isShared };
    const admission = Admission.of(new Program(compiler, heap, request), args, { region, isPlan: true });
    admission.release();
    return admission.operations;
  };
}
