// What the service offers. A request can choose only values, so it can cause only a few programs to be compiled.

import { HttpError } from './http-error.mjs';

/** @typedef {import('ambrotype/image').Chain} Chain */
/** @typedef {(text: string, name: string) => string | number} Parser */
/** @typedef {{ parameters: Record<string, Parser>, edit: (chain: Chain, values: any) => Chain }} Route */

/** @type {(least: number, most: number, isWhole?: boolean) => Parser} */
const number =
  (least, most, isWhole = false) =>
  (text, name) => {
    const form = isWhole ? /^\d+$/ : /^-?\d+(\.\d+)?$/;
    if (form.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new HttpError(400, `${name} must be a ${isWhole ? 'whole ' : ''}number from ${least} to ${most}`);
  };

/** @type {(...choices: string[]) => Parser} */
const oneOf =
  (...choices) =>
  (text, name) => {
    if (choices.includes(text)) return text;
    throw new HttpError(400, `${name} must be one of ${choices.join(', ')}`);
  };

const SIDE = number(1, 4096, true);
const ENCODING = { format: oneOf('webp', 'jpeg', 'png'), quality: number(1, 100, true) };

/** @type {Record<string, Route>} */
const ROUTES = {
  '/thumbnail': {
    parameters: { width: SIDE, height: SIDE, fit: oneOf('inside', 'cover') },
    edit: (chain, { width, height, fit = 'inside' }) =>
      chain.resize({ width: width ?? (height ? undefined : 256), height, fit, withoutEnlargement: true }),
  },
  '/blur': {
    parameters: { sigma: number(0.3, 100) },
    edit: (chain, { sigma = 3 }) => chain.blur(sigma),
  },
  '/enhance': {
    parameters: { exposure: number(-4, 4), vibrance: number(-1, 1) },
    edit: (chain, { exposure = 0, vibrance = 0.3 }) => chain.exposure(exposure).vibrance(vibrance).sharpen(),
  },
  '/greyscale': {
    parameters: {},
    edit: (chain) => chain.greyscale(),
  },
};

/**
 * Checks a request's path and parameters.
 * @param {string} target the path and the query
 * @returns {{ edit: (chain: Chain) => Chain, format: 'webp' | 'jpeg' | 'png', quality?: number }}
 */
export function route(target) {
  const [path] = target.split('?', 1);
  if (!Object.hasOwn(ROUTES, path)) throw new HttpError(404, `the paths are ${Object.keys(ROUTES).join(', ')}`);
  const { parameters, edit } = ROUTES[path];
  const parsers = { ...parameters, ...ENCODING };
  const values = {};
  for (const [name, text] of new URLSearchParams(target.slice(path.length))) {
    if (!Object.hasOwn(parsers, name))
      throw new HttpError(400, `${path} takes only ${Object.keys(parsers).join(', ')}`);
    if (name in values) throw new HttpError(400, `${name} is given twice`);
    values[name] = parsers[name](text, name);
  }
  return { edit: (chain) => edit(chain, values), format: values.format ?? 'webp', quality: values.quality };
}
