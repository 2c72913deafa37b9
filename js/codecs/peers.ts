import type * as NodeModules from 'node:module';
import { importFromNode } from '../host.js';

/** Finds the optional packages, from beside this one or beside the bundle that holds it. */
export async function requireOfPeers(): Promise<NodeJS.Require> {
  // scripts/lib/variants/embedded.mjs looks for exactly this call, to make it fit a bundle.
  return (await importFromNode<typeof NodeModules>('module')).createRequire(import.meta.url);
}
