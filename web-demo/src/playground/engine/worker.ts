import { type Services, services } from './services.js';

export interface Question {
  readonly name: keyof Services;
  readonly args: readonly unknown[];
}

/** Cloning an error would drop its own fields. */
export interface Fault {
  readonly message: string;
  readonly code?: string;
  readonly line?: number;
  readonly column?: number;
}

export type Answer = { readonly value: unknown } | { readonly fault: Fault };

async function answer({ name, args }: Question): Promise<Answer> {
  try {
    return { value: await (services[name] as (...args: readonly unknown[]) => unknown)(...args) };
  } catch (error) {
    const { message, code, line, column } = error as Fault;
    return { fault: { message, code, line, column } };
  }
}

self.onmessage = async ({ data }: MessageEvent<Question>) => {
  self.postMessage(await answer(data));
};
