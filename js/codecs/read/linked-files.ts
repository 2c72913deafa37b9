// The files that an SVG links to, in Node.

import type * as NodeFiles from 'node:fs/promises';
import type * as NodePath from 'node:path';
import type * as NodeUrl from 'node:url';
import { AmbrotypeError } from '../../errors.js';
import { importFromNode } from '../../host.js';
import { type Path, readFile } from '../files.js';

const LONGEST_QUOTE = 80;

export function unreadableLink(name: string, href: string, reason: string): AmbrotypeError {
  return new AmbrotypeError(
    'unsupported',
    `${name} links to ${JSON.stringify(href.slice(0, LONGEST_QUOTE))}, but ${reason}`,
  );
}

/** Gives nothing unless the link leads to a plain file in or under the SVG's folder. */
async function locate(href: string, svg: Path): Promise<{ path: string; size: number } | undefined> {
  const files = await importFromNode<typeof NodeFiles>('fs/promises');
  const paths = await importFromNode<typeof NodePath>('path');
  const { fileURLToPath, pathToFileURL } = await importFromNode<typeof NodeUrl>('url');
  try {
    const base = await files.realpath(svg);
    const folder = paths.join(paths.dirname(base), paths.sep);
    const named = fileURLToPath(new URL(href, pathToFileURL(base)));
    // Checked first as it is written, since on Windows even a look at a path may reach another machine.
    const path = named.startsWith(folder) ? await files.realpath(named) : '';
    const stats = path.startsWith(folder) ? await files.stat(path) : undefined;
    return stats?.isFile() ? { path, size: stats.size } : undefined;
  } catch {
    return undefined;
  }
}

/** `svg` is the path that the caller gave. Bytes, which may be a stranger's, have none, and reach no file. */
export async function readLinked(
  name: string,
  href: string,
  svg: Path | undefined,
  mostBytes: number,
): Promise<Uint8Array> {
  if (svg === undefined) throw unreadableLink(name, href, 'links are followed only from a path: embed the picture');
  const found = await locate(href, svg);
  if (!found) throw unreadableLink(name, href, "that is no file in or under the SVG's folder");
  if (found.size > mostBytes) throw new AmbrotypeError('limit', `${name} links to over ${mostBytes} bytes of pictures`);
  return readFile(found.path);
}
