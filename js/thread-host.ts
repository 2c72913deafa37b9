// The part of host.ts that a worker needs too. The rest names the worker's script, and a script that led back to itself
// would make webpack warn.

export const isNode = typeof process === 'object' && Object.prototype.toString.call(process) === '[object process]';

/** The name is not a literal, so that bundlers leave Node's modules alone. */
export async function importFromNode<Module>(name: string): Promise<Module> {
  return (await import(/* webpackIgnore: true */ /* @vite-ignore */ `node:${name}`)) as Module;
}

// Reading the global costs more in Node than reading the clock does.
const clock = performance;

export function now(): number {
  return clock.now();
}
