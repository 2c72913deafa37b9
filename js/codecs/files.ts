// Files, in Node.

import type * as NodeFiles from 'node:fs/promises';
import type * as NodePath from 'node:path';
import type * as NodeUrl from 'node:url';
import { AmbrotypeError } from '../errors.js';
import { importFromNode, isNode } from '../host.js';

export type Path = string | URL;

const OTHER_URL = /^(data:[^,]*,|blob:\w+:|https?:\/\/)/i;
const LONGEST_NAME_SHOWN = 300;

function shown(path: Path): string {
  const name = String(path);
  return name.length > LONGEST_NAME_SHOWN ? `${name.slice(0, LONGEST_NAME_SHOWN / 4)}...` : name;
}

/** A file URL may come as a string, as from `import.meta.resolve`. */
export function pathOf(given: Path): Path {
  const text = String(given);
  if (OTHER_URL.test(text)) {
    const advice = "to read it, pass 'await (await fetch(url)).blob()'";
    throw new AmbrotypeError('argument', `${shown(text)} is a URL, not a path: ${advice}`);
  }
  return isNode && /^file:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : given;
}

/** The system's message ends with the call and its path, which may be that of a temporary file. */
function failure(verb: string, path: Path, cause: unknown): AmbrotypeError {
  const { code, syscall, message } = cause as NodeJS.ErrnoException;
  const [reason] = syscall ? message.split(`, ${syscall}`) : [message];
  const lacksFolder = verb === 'write' && code === 'ENOENT';
  const explained = lacksFolder ? 'ENOENT: its folder does not exist' : reason;
  return new AmbrotypeError('io', `cannot ${verb} ${shown(path)} (${explained})`, { cause });
}

async function loadFiles(): Promise<typeof NodeFiles> {
  if (isNode) return importFromNode<typeof NodeFiles>('fs/promises');
  throw new AmbrotypeError('unsupported', 'a browser has no paths: use a Blob, such as one from fetch');
}

export async function readFile(path: Path): Promise<Uint8Array> {
  const files = await loadFiles();
  return files.readFile(path).catch((error: unknown) => {
    throw failure('read', path, error);
  });
}

/** The first and the last bytes of a file of `size`. */
export interface Ends {
  readonly start: Uint8Array;
  readonly end: Uint8Array;
  readonly size: number;
}

/** Gives nothing for a file that is short or not plain, or that `readFile` will complain of. */
export async function readEnds(path: Path, length: number): Promise<Ends | undefined> {
  const files = await loadFiles();
  try {
    const stats = await files.stat(path);
    const { size } = stats;
    if (!stats.isFile() || size <= 2 * length) return undefined;
    const handle = await files.open(path);
    const partAt = async (position: number): Promise<Uint8Array> => {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(length), 0, length, position);
      return buffer.subarray(0, bytesRead);
    };
    const [start, end] = await Promise.all([partAt(0), partAt(size - length)]).finally(() => handle.close());
    return { start, end, size };
  } catch {
    return undefined;
  }
}

/** Where a path leads, though there may be no file there yet. */
async function followLinks(path: string): Promise<string> {
  const files = await loadFiles();
  const paths = await importFromNode<typeof NodePath>('path');
  try {
    return await files.realpath(path);
  } catch (error) {
    if ((error as { code?: string }).code !== 'ENOENT') throw error;
  }
  const link = await files.readlink(path).catch(() => undefined);
  if (link === undefined) return path;
  // Not `join`, which would cancel a '..' against a folder that is itself a link.
  return followLinks(paths.isAbsolute(link) ? link : paths.dirname(path) + paths.sep + link);
}

export interface WriteOptions {
  readonly signal?: AbortSignal;
  /** Whether a file that is there already is an error. */
  readonly mustBeNew?: boolean;
}

/**
 * Leaves either the old file or the whole new one, and after an abort the old. A link is followed, and the old file's
 * permissions are kept, as is its owner where the system allows that.
 */
export async function replaceFile(
  path: Path,
  content: Uint8Array | Iterable<string>,
  { signal, mustBeNew }: WriteOptions = {},
): Promise<void> {
  const files = await loadFiles();
  const paths = await importFromNode<typeof NodePath>('path');
  const { fileURLToPath } = await importFromNode<typeof NodeUrl>('url');
  const place = pathOf(path);
  let draft: string | undefined;
  try {
    const target = await followLinks(typeof place === 'string' ? place : fileURLToPath(place));
    const old = await files.stat(target).catch(() => undefined);
    if (old && mustBeNew) throw new Error('it is there already');
    if (old && !old.isFile()) throw new Error('it is not a plain file');
    if (old) await files.access(target, files.constants.W_OK);
    draft = `${paths.dirname(target)}${paths.sep}.ambrotype-${crypto.randomUUID()}.tmp`;
    await files.writeFile(draft, content, { flag: 'wx', flush: true, mode: old?.mode, signal });
    if (old) {
      await files.chown(draft, old.uid, old.gid).catch(() => undefined);
      await files.chmod(draft, old.mode);
    }
    signal?.throwIfAborted();
    await files.rename(draft, target);
  } catch (error) {
    if (draft) await files.unlink(draft).catch(() => undefined);
    signal?.throwIfAborted();
    throw failure('write', path, error);
  }
}
