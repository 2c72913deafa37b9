// Takes an image as the body of a POST, and answers with another.

import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { negotiate } from './formats.mjs';
import { Gate } from './gate.mjs';
import { HttpError } from './http-error.mjs';
import { route } from './routes.mjs';

/** @typedef {import('node:http').IncomingMessage} Request */
/** @typedef {import('node:http').ServerResponse} Response */

/** Together these bound the memory: so many uploads, decoded pictures and unread answers, each for so long. */
const LIMITS = { uploadBytes: 20e6, pixels: 50e6, requests: 64, jobs: 3, unreadBytes: 200e6, transferMs: 60_000 };
const BUSY = 'the server is busy: try again soon';

// A small SVG can take any time to draw, and decoding cannot be cancelled.
sharp.block({ operation: ['VipsForeignLoadSvg'] });
// No upload is seen twice, so the cache would only hold on to memory.
sharp.cache(false);

/**
 * @param {Request} request
 * @param {number} mostBytes
 * @returns {Promise<Buffer>}
 */
async function readUpload(request, mostBytes) {
  const tooLarge = () => new HttpError(413, `an upload may have at most ${mostBytes} bytes`);
  if (Number(request.headers['content-length']) > mostBytes) throw tooLarge();
  const chunks = [];
  let bytes = 0;
  // Destroying the request would also close the socket, before the refusal was sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > mostBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * @param {Response} response
 * @param {number} status
 * @param {string} type
 * @param {Uint8Array} body
 */
function send(response, status, type, body) {
  const headers = { 'Content-Type': type, 'Content-Length': body.length, 'X-Content-Type-Options': 'nosniff' };
  response.writeHead(status, { ...headers, Allow: 'POST', Vary: 'Accept' }).end(body);
}

/**
 * Aborts once the answer has been taken, or the client has left. A response that waits behind another on its
 * connection does not hear of the client's leaving, so the socket is watched too.
 * @param {Request} request
 * @param {Response} response
 * @returns {AbortSignal}
 */
function departureOf({ socket }, response) {
  const departure = new AbortController();
  setMaxListeners(0, departure.signal); // Each variant listens.
  const depart = () => {
    socket.off('close', depart);
    departure.abort();
  };
  socket.setMaxListeners(0).once('close', depart);
  response.once('close', depart);
  return departure.signal;
}

/**
 * @param {Partial<typeof LIMITS> & { log?: (line: string) => void }} options
 * @returns {import('node:http').Server}
 */
export function createService({ log = () => {}, ...chosen } = {}) {
  const limits = { ...LIMITS, ...chosen };
  const gate = new Gate(limits.jobs);
  let requests = 0;
  let unreadBytes = 0;

  /** @type {(request: Request, response: Response, signal: AbortSignal) => Promise<void>} */
  async function answer(request, response, signal) {
    const { make, format: named, quality } = route(request.url);
    if (request.method !== 'POST') throw new HttpError(405, 'send the image as the body of a POST');
    if (requests > limits.requests) throw new HttpError(503, BUSY);
    const upload = await readUpload(request, limits.uploadBytes);
    // sharp decodes and encodes on threads of its own, and `offload` sends all the rest to workers.
    const open = (frame) => image(upload, { frame, limitPixels: limits.pixels, offload: 'always' });
    const source = await open().metadata({ signal });
    const format = named ?? negotiate(request.headers.accept, source);
    await gate.pass(async () => {
      if (unreadBytes > limits.unreadBytes) throw new HttpError(503, BUSY);
      const { type, body } = await make({ open, source, format, quality, signal });
      signal.throwIfAborted();
      const { length } = body;
      unreadBytes += length;
      signal.addEventListener('abort', () => (unreadBytes -= length));
      send(response, 200, type, body);
    });
  }

  return createServer({ requestTimeout: limits.transferMs }, async (request, response) => {
    const departure = departureOf(request, response);
    requests++;
    try {
      await answer(request, response, departure);
    } catch (error) {
      if (!departure.aborted) {
        const { status, message } = HttpError.from(error);
        send(response, status, 'text/plain; charset=utf-8', Buffer.from(`${message}\n`));
        request.resume(); // Drops the rest of the upload, so that a client that is still sending hears the answer.
      }
    }
    if (!departure.aborted) {
      const deadline = setTimeout(() => request.socket.destroy(), limits.transferMs);
      await once(departure, 'abort');
      clearTimeout(deadline);
    }
    requests--;
    log(`${response.headersSent ? response.statusCode : 'cancelled'} ${request.method} ${request.url}`);
  });
}
