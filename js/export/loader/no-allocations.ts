// The bundle has this in place of js/buffers/allocation.ts. A loader has no `allocate`, and older edge workers have
// no FinalizationRegistry.

export class Allocation {
  readonly isDisposed = false;
}

export const blockUnder = (): undefined => undefined;
export const ownerOf = (): undefined => undefined;
