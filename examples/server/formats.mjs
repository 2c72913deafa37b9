// Chooses the format of an answer, and how it is encoded.

import { HttpError } from './http-error.mjs';

/** @typedef {'avif' | 'webp' | 'jpeg' | 'png' | 'gif'} Format */
/** @typedef {import('ambrotype/image').ImageMetadata} Metadata */

/** @type {Format[]} */
export const FORMATS = ['avif', 'webp', 'jpeg', 'png', 'gif'];
/** Old browsers send wildcards too, so these count only if they are named. */
const NEWER = ['avif', 'webp'];
const DEFAULT_QUALITY = 80;
/** An AVIF of quality 50 looks like a WebP of 80: those are sharp's defaults. */
const AVIF_SCALE = 50 / 80;

/**
 * @param {string} accept
 * @returns {Map<string, number>} the weight of each media range
 */
function weightsIn(accept) {
  const ranges = accept.toLowerCase().split(',');
  return new Map(
    ranges.map((range) => {
      const [type, ...parameters] = range.split(';').map((part) => part.trim());
      const weight = parameters.find((parameter) => parameter.startsWith('q='))?.slice(2) ?? '1';
      return [type, Number(weight) || 0];
    }),
  );
}

/**
 * The best first. A format that would lose the frames or the alpha is not among them.
 * @param {Metadata} source
 * @returns {Format[]}
 */
function fitting({ delay, hasAlpha, format }) {
  if (delay) return ['webp', 'gif'];
  if (hasAlpha) return [...NEWER, 'png'];
  // What comes as a PNG or a GIF is often a drawing, which JPEG would smear.
  return format === 'png' || format === 'gif' ? [...NEWER, 'png', 'jpeg'] : [...NEWER, 'jpeg', 'png'];
}

/**
 * @param {string | undefined} accept the request's header
 * @param {Metadata} source
 * @returns {Format}
 */
export function negotiate(accept, source) {
  const weights = weightsIn(accept || '*/*');
  const wildcard = weights.get('image/*') ?? weights.get('*/*') ?? 0;
  const weightOf = (format) => weights.get(`image/${format}`) ?? (NEWER.includes(format) ? 0 : wildcard);
  const offered = fitting(source);
  // Weights only rule formats out: old Safari ranks PNG first, and would get every photo as one.
  const best = offered.find((format) => weightOf(format) > 0);
  if (!best) throw new HttpError(406, `this image can be sent as ${offered.map((each) => `image/${each}`).join(', ')}`);
  return best;
}

/** @param {Format} format */
export function holdsFrames(format) {
  return format === 'webp' || format === 'gif';
}

/**
 * @param {Format} format
 * @param {number} quality
 * @returns {import('ambrotype/image').FileOptions}
 */
export function encoding(format, quality = DEFAULT_QUALITY) {
  return {
    format,
    avif: { quality: Math.ceil(AVIF_SCALE * quality), effort: 3 },
    webp: { quality },
    jpeg: { quality, mozjpeg: true },
  };
}
