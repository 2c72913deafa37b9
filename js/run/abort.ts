/** For work that cannot be stopped: an abort does not wait for it. */
export async function unlessAborted<Value>(value: Value | PromiseLike<Value>, signal?: AbortSignal): Promise<Value> {
  let wake = (): void => undefined;
  const aborted = new Promise<void>((resolve) => (wake = resolve));
  signal?.addEventListener('abort', wake);
  try {
    if (signal?.aborted) wake();
    const result = await Promise.race([value, aborted]);
    signal?.throwIfAborted();
    return result as Value;
  } finally {
    signal?.removeEventListener('abort', wake);
  }
}
