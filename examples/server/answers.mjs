// Makes the answers: one picture, or a set of widths and a placeholder.

import { encoding, holdsFrames } from './formats.mjs';

/** @typedef {import('ambrotype/image').Chain} Chain */
/** @typedef {{ type: string, body: Uint8Array }} Answer */
/**
 * @typedef {object} Job
 * @property {(frame?: number) => Chain} open starts a chain on the upload
 * @property {import('ambrotype/image').ImageMetadata} source
 * @property {import('./formats.mjs').Format} format
 * @property {number} [quality]
 * @property {AbortSignal} [signal]
 */

const PLACEHOLDER_SIDE = 16;

/**
 * A client that names a format without frames gets the first.
 * @param {Job} job
 */
function chainOf({ open, source, format }) {
  return open(source.delay && !holdsFrames(format) ? 0 : undefined);
}

/**
 * @param {Job} job
 * @param {(chain: Chain) => Chain} edit
 * @returns {Promise<Answer>}
 */
export async function picture(job, edit) {
  const { format, quality, signal } = job;
  const body = await edit(chainOf(job)).toBuffer({ ...encoding(format, quality), signal });
  return { type: `image/${format}`, body };
}

/**
 * Results that are asked of one chain at once share one decoding of its file.
 * @param {Job} job
 * @param {number[]} widths
 * @returns {Promise<Answer>}
 */
export async function variants(job, widths) {
  const { open, source, format, quality, signal } = job;
  const chain = chainOf(job);
  const still = source.delay && holdsFrames(format) ? open(0) : chain;
  const distinct = [...new Set(widths.map((width) => Math.min(width, source.width)))].sort((a, b) => a - b);
  const [placeholder, ...files] = await Promise.all([
    still.resize(PLACEHOLDER_SIDE, PLACEHOLDER_SIDE, { fit: 'inside' }).toBuffer({ palette: true, signal }),
    ...distinct.map((width) => chain.resize(width).toBlob({ ...encoding(format, quality), signal })),
  ]);

  const form = new FormData();
  form.set('width', String(source.width));
  form.set('height', String(source.height));
  form.set('placeholder', `data:image/png;base64,${Buffer.from(placeholder).toString('base64')}`);
  files.forEach((file, index) => form.append('variant', file, `${distinct[index]}w.${format}`));
  const multipart = new Response(form);
  return { type: multipart.headers.get('Content-Type'), body: new Uint8Array(await multipart.arrayBuffer()) };
}
