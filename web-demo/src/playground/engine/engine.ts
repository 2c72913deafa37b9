// The page's end of the worker. It asks one question at a time, and replaces a worker that is stuck.

import type { Photo } from './inputs.js';
import type { Services } from './services.js';
import type { Answer, Question } from './worker.js';

/** How long unwanted work may go on. A new worker must load and compile everything afresh. */
const PATIENCE_MS = 400;

export class Engine {
  #worker: Worker | undefined;
  #photo: Photo | VideoFrame | undefined;
  #photoSent: Photo | VideoFrame | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** A frame is kept for any new worker, and closed when the next one comes. */
  setPhoto(photo: Photo | VideoFrame): void {
    if (this.#photo && 'close' in this.#photo) this.#photo.close();
    this.#photo = 'close' in photo ? photo : { data: photo.data, width: photo.width, height: photo.height };
  }

  /** Once `signal` aborts, this rejects with its reason and never gives an answer. */
  ask<Name extends keyof Services>(
    signal: AbortSignal,
    name: Name,
    ...args: Parameters<Services[Name]>
  ): Promise<Awaited<ReturnType<Services[Name]>>> {
    const answering = this.#queue.then(async () => {
      signal.throwIfAborted();
      if (this.#photoSent !== this.#photo) {
        this.#photoSent = this.#photo;
        await this.#send({ name: 'setPhoto', args: [this.#photo] }, signal);
      }
      return this.#send({ name, args }, signal);
    });
    this.#queue = answering.catch(() => undefined);
    return answering as Promise<Awaited<ReturnType<Services[Name]>>>;
  }

  #dismissWorker(): void {
    this.#worker?.terminate();
    this.#worker = this.#photoSent = undefined;
  }

  async #send(question: Question, signal: AbortSignal): Promise<unknown> {
    const worker = (this.#worker ??= new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }));
    const asking = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const answer = await new Promise<Answer>((resolve) => {
      const giveUp = (): void => {
        this.#dismissWorker();
        resolve({ fault: { message: 'The worker that runs programs stopped. Edit the program to try again.' } });
      };
      signal.addEventListener('abort', () => (timer = setTimeout(giveUp, PATIENCE_MS)), { signal: asking.signal });
      worker.onerror = giveUp;
      worker.onmessage = ({ data }: MessageEvent<Answer>) => {
        resolve(data);
      };
      worker.postMessage(question);
    });
    clearTimeout(timer);
    asking.abort();
    signal.throwIfAborted();
    if ('fault' in answer) throw Object.assign(new Error(), answer.fault);
    return answer.value;
  }
}
