// Which runs wait for which. A run has its turn at each thing that it uses: readers together, and a writer alone.

import { unlessAborted } from './abort.js';
import { type Steps, finishInSlices } from './steps.js';

export interface Uses {
  readonly reads: readonly unknown[];
  readonly writes: readonly unknown[];
}

/** Those who have asked for a thing and are not done: the last writer, and the readers that came after. */
interface Users {
  writer?: Promise<void> | undefined;
  readonly readers: Set<Promise<void>>;
}

const usersByThing = new Map<unknown, Users>();

function usersOf(thing: unknown): Users {
  const users = usersByThing.get(thing) ?? { readers: new Set() };
  usersByThing.set(thing, users);
  return users;
}

/** Gives the turns that must end first. */
function join({ reads, writes }: Uses, turn: Promise<void>): Set<Promise<void>> {
  const earlier = new Set<Promise<void>>();
  for (const thing of reads) {
    const { writer, readers } = usersOf(thing);
    if (writer) earlier.add(writer);
    readers.add(turn);
  }
  for (const thing of writes) {
    const users = usersOf(thing);
    if (users.writer) earlier.add(users.writer);
    for (const reader of users.readers) earlier.add(reader);
    users.writer = turn;
    users.readers.clear();
  }
  earlier.delete(turn);
  return earlier;
}

function leave(things: readonly unknown[], turn: Promise<void>): void {
  for (const thing of things) {
    const users = usersOf(thing);
    users.readers.delete(turn);
    if (users.writer === turn) users.writer = undefined;
    if (!users.writer && users.readers.size === 0) usersByThing.delete(thing);
  }
}

/** Acts once the earlier users of these things are done. An abort does not wait for them. */
export async function inTurn<Result>(
  uses: Uses,
  signal: AbortSignal | undefined,
  action: () => Promise<Result>,
): Promise<Result> {
  let resolveTurn = (): void => undefined;
  const turn = new Promise<void>((resolve) => (resolveTurn = resolve));
  const end = (): void => {
    leave(uses.reads, turn);
    leave(uses.writes, turn);
    resolveTurn();
  };
  const earlier = join(uses, turn);
  const waiting = earlier.size > 0 ? Promise.all(earlier) : undefined;
  try {
    await (waiting && unlessAborted(waiting, signal));
    signal?.throwIfAborted();
    return await action();
  } finally {
    // Those behind an aborted run count on it for all that it was waiting for.
    if (waiting) void waiting.then(end);
    else end();
  }
}

/** Finishes the steps after all that joined this queue before them. Any value can name a queue. */
export function finishInTurn<Result>(queue: unknown, steps: Steps<Result>, signal?: AbortSignal): Promise<Result> {
  return inTurn({ reads: [], writes: [queue] }, signal, () => finishInSlices(steps));
}
