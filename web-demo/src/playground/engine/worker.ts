import { type Failure, failureOf } from '../../shared/failure.js';
import { type FrameRendering, type Services, services } from './services.js';

export interface Question {
  readonly name: keyof Services;
  readonly args: readonly unknown[];
}

export type Answer = { readonly value: unknown } | { readonly fault: Failure };

async function answer({ name, args }: Question): Promise<Answer> {
  try {
    return { value: await (services[name] as (...args: readonly unknown[]) => unknown)(...args) };
  } catch (error) {
    return { fault: failureOf(error) };
  }
}

/** A rendering's pixels are its own, so they are moved, where a copy would take longer than most programs do. */
function pixelsIn(reply: Answer): ArrayBufferLike[] {
  if ('fault' in reply) return [];
  const { image, plane, input } = (reply.value ?? {}) as Partial<FrameRendering>;
  return [image, plane, input].flatMap((pixels) => pixels?.data.buffer ?? []);
}

self.onmessage = async ({ data }: MessageEvent<Question>) => {
  const reply = await answer(data);
  self.postMessage(reply, { transfer: pixelsIn(reply) });
};
