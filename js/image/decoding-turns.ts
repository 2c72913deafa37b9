// Chains that decode files take turns, so that memory holds the pixels of a few, however many are waiting.

/** What starts each waiting chain, in the order of arrival. */
export type Queue = Set<() => void>;

/** As many as Node has threads to decode on. */
const MOST_AT_ONCE = 4;

let running = 0;
const everyone: Queue = new Set();

/**
 * Gives the function that ends the turn, to be called once. A chain's layers and masks are decoded in its own turn.
 * `siblings` holds the chains that wait for the same pixels. They go next, so that those can be dropped.
 */
export async function takeTurn(siblings: Queue, signal: AbortSignal | undefined): Promise<() => void> {
  const endTurn = (): void => {
    const [next] = (siblings.size > 0 ? siblings : everyone) as Iterable<(() => void) | undefined>;
    if (next) next();
    else running--;
  };
  signal?.throwIfAborted();
  if (running < MOST_AT_ONCE) {
    running++;
    return endTurn;
  }
  return new Promise((resolve, reject) => {
    const stopWaiting = (): void => {
      everyone.delete(start);
      siblings.delete(start);
      signal?.removeEventListener('abort', leave);
    };
    const start = (): void => {
      stopWaiting();
      resolve(endTurn);
    };
    const leave = (): void => {
      stopWaiting();
      reject(signal?.reason as Error);
    };
    everyone.add(start);
    siblings.add(start);
    signal?.addEventListener('abort', leave);
  });
}
