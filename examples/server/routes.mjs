// What the service offers. A request can choose only values, so it can cause only a few programs to be compiled.

import { picture, variants } from './answers.mjs';
import { FORMATS } from './formats.mjs';
import { HttpError } from './http-error.mjs';

/** @typedef {import('./answers.mjs').Answer} Answer */
/** @typedef {import('./answers.mjs').Job} Job */
/** @typedef {(text: string, name: string) => string | number | number[]} Parser */
/** @typedef {{ parameters: Record<string, Parser>, answer: (job: Job, values: any) => Promise<Answer> }} Route */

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
const MOST_WIDTHS = 8;

/** @type {Parser} */
const widths = (text, name) => {
  const list = text.split(',');
  if (list.length > MOST_WIDTHS) throw new HttpError(400, `${name} may list at most ${MOST_WIDTHS}`);
  return list.map((each) => SIDE(each, `each of ${name}`));
};

const ENCODING = { format: oneOf(...FORMATS), quality: number(1, 100, true) };

/** @type {Record<string, Route>} */
const ROUTES = {
  '/thumbnail': {
    parameters: { width: SIDE, height: SIDE, fit: oneOf('inside', 'cover') },
    answer: (job, { width, height, fit = 'inside' }) =>
      picture(job, (chain) =>
        chain.resize({ width: width ?? (height ? undefined : 256), height, fit, withoutEnlargement: true }),
      ),
  },
  '/variants': {
    parameters: { widths },
    answer: (job, values) => variants(job, values.widths ?? [320, 640, 1280]),
  },
  '/blur': {
    parameters: { sigma: number(0.3, 100) },
    answer: (job, { sigma = 3 }) => picture(job, (chain) => chain.blur(sigma)),
  },
  '/enhance': {
    parameters: { exposure: number(-4, 4), vibrance: number(-1, 1) },
    answer: (job, { exposure = 0, vibrance = 0.3 }) =>
      picture(job, (chain) => chain.exposure(exposure).vibrance(vibrance).sharpen()),
  },
  '/greyscale': {
    parameters: {},
    answer: (job) => picture(job, (chain) => chain.greyscale()),
  },
};

/**
 * Checks a request's path and parameters.
 * @param {string} target the path and the query
 * @returns {{ make: (job: Job) => Promise<Answer>, format?: Job['format'], quality?: number }}
 */
export function route(target) {
  const [path] = target.split('?', 1);
  if (!Object.hasOwn(ROUTES, path)) throw new HttpError(404, `the paths are ${Object.keys(ROUTES).join(', ')}`);
  const { parameters, answer } = ROUTES[path];
  const parsers = { ...parameters, ...ENCODING };
  const values = {};
  for (const [name, text] of new URLSearchParams(target.slice(path.length))) {
    if (!Object.hasOwn(parsers, name))
      throw new HttpError(400, `${path} takes only ${Object.keys(parsers).join(', ')}`);
    if (name in values) throw new HttpError(400, `${name} is given twice`);
    values[name] = parsers[name](text, name);
  }
  return { make: (job) => answer(job, values), format: values.format, quality: values.quality };
}
