// For dist/variants/vite, where a script that loads on demand is an asset, and is handed whatever it imports.

/** By their paths in dist/: the URLs of assets, and the means to get the modules that are in the application's bundle. */
type Files = Readonly<Record<string, URL | (() => unknown)>>;

interface Part {
  default(load: (name: string) => Promise<unknown>, files: Files): Promise<unknown>;
}

const parts = new Map<string, Promise<unknown>>();

async function evaluate(url: URL, files: Files): Promise<unknown> {
  const part = (await import(/* webpackIgnore: true */ /* @vite-ignore */ url.href)) as Part;
  return part.default((name) => loadPart(name, files), files);
}

/** Stands in for `import()`. After a failure, the next call tries again. */
export async function loadPart(name: string, files: Files): Promise<unknown> {
  const file = files[name];
  if (typeof file === 'function') return file();
  if (!parts.has(name)) parts.set(name, evaluate(file, files));
  try {
    return await parts.get(name);
  } catch (error) {
    parts.delete(name);
    throw error;
  }
}
