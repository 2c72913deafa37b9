// Chains that decode files take turns, so that memory holds the pixels of a few, however many are waiting.

/** Chains that need the same pixels. */
export interface Siblings {
  readonly mostAtOnce: number;
  running: number;
  readonly waiting: Set<Waiter>;
}

interface Waiter {
  readonly siblings: Siblings;
  start(): void;
}

/** As many as Node has threads to decode on. */
const MOST_AT_ONCE = 4;

let running = 0;
/** In the order of arrival. */
const everyone = new Set<Waiter>();

function hasRoom(siblings: Siblings): boolean {
  return running < MOST_AT_ONCE && siblings.running < siblings.mostAtOnce;
}

/** Siblings go first, so that their pixels can be dropped. */
function startNext(after: Siblings): void {
  for (const waiter of after.waiting.size > 0 ? after.waiting : everyone) {
    if (!hasRoom(waiter.siblings)) continue;
    waiter.start();
    return;
  }
}

function beginTurn(siblings: Siblings): () => void {
  running++;
  siblings.running++;
  return () => {
    running--;
    siblings.running--;
    startNext(siblings);
  };
}

/** Gives the function that ends the turn, to be called once. A chain's layers and masks are decoded in its own turn. */
export async function takeTurn(siblings: Siblings, signal: AbortSignal | undefined): Promise<() => void> {
  signal?.throwIfAborted();
  if (hasRoom(siblings)) return beginTurn(siblings);
  return new Promise((resolve, reject) => {
    const stopWaiting = (): void => {
      everyone.delete(waiter);
      siblings.waiting.delete(waiter);
      signal?.removeEventListener('abort', leave);
    };
    const leave = (): void => {
      stopWaiting();
      reject(signal?.reason as Error);
    };
    const start = (): void => {
      stopWaiting();
      resolve(beginTurn(siblings));
    };
    const waiter = { siblings, start };
    everyone.add(waiter);
    siblings.waiting.add(waiter);
    signal?.addEventListener('abort', leave);
  });
}
