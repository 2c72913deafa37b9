// For dist/variants/vite, where a script that loads on demand is an asset, and is handed whatever it imports.

/** By their paths in dist/: the URLs of assets, and the means to get the modules that are in the application's bundle. */
type Files = Readonly<Record<string, URL | (() => unknown)>>;

interface Part {
  /** Loads the script's imports, and gives its body, which gives its exports. */
  default(load: (name: string) => Promise<unknown>, files: Files): Promise<() => object>;
}

const evaluated = new Map<string, object>();

/** A script may be both in the application's bundle and an asset. Whichever copy comes first serves for both. */
export function evaluateOnce(name: string, body: () => object): object {
  const exports = evaluated.get(name) ?? body();
  evaluated.set(name, exports);
  return exports;
}

/** Stands in for `import()`. */
export async function loadPart(name: string, files: Files): Promise<unknown> {
  const file = files[name];
  if (typeof file === 'function') return file();
  if (evaluated.has(name)) return evaluated.get(name);
  const part = (await import(/* webpackIgnore: true */ /* @vite-ignore */ file.href)) as Part;
  return evaluateOnce(name, await part.default((other) => loadPart(other, files), files));
}
