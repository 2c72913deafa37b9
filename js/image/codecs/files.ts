// Files, in Node.

import type * as NodeFiles from 'node:fs/promises';
import type * as NodePath from 'node:path';
import type * as NodeUrl from 'node:url';
import { AmbrotypeError, causedBy } from '../../errors.js';
import { importFromNode, isNode } from '../../host.js';

export type Path = string | URL;

async function loadFiles(): Promise<typeof NodeFiles> {
  if (isNode) return importFromNode<typeof NodeFiles>('fs/promises');
  throw new AmbrotypeError('unsupported', 'a browser has no paths: use a Blob, such as one from fetch');
}

export async function readFile(path: Path): Promise<Uint8Array> {
  const files = await loadFiles();
  return files.readFile(path).catch((error: unknown) => {
    throw causedBy('io', `cannot read ${String(path)}`, error);
  });
}

/** Leaves either the old file or the whole new one. A link is followed, and the old file's permissions are kept. */
export async function replaceFile(path: Path, bytes: Uint8Array): Promise<void> {
  const files = await loadFiles();
  const paths = await importFromNode<typeof NodePath>('path');
  const { fileURLToPath } = await importFromNode<typeof NodeUrl>('url');
  let draft: string | undefined;
  try {
    const target = await files.realpath(path).catch(() => (typeof path === 'string' ? path : fileURLToPath(path)));
    const old = await files.stat(target).catch(() => undefined);
    if (old && !old.isFile()) throw new Error('it is not a plain file');
    if (old) await files.access(target, files.constants.W_OK);
    draft = paths.join(paths.dirname(target), `.ambrotype-${crypto.randomUUID()}.tmp`);
    await files.writeFile(draft, bytes, { flag: 'wx', flush: true, mode: old?.mode });
    if (old) await files.chmod(draft, old.mode);
    await files.rename(draft, target);
  } catch (error) {
    if (draft) await files.unlink(draft).catch(() => undefined);
    throw causedBy('io', `cannot write ${String(path)}`, error);
  }
}
