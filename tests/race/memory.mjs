// How much of the pipelines' own memory is in use.

const PAGE_BYTES = 4096;
const ZEROS = new Uint8Array(PAGE_BYTES);

/** A buffer's view of a shared memory does not show its growth, so this catches the memory as it is made. */
export function watchForMemory() {
  let made;
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, args) {
      made = new Memory(...args);
      return made;
    },
  });
  return () => made;
}

/** The memory never shrinks and is not wiped, so it shows the most that a run has used. */
export function usage({ buffer }) {
  let written = 0;
  for (let at = 0; at < buffer.byteLength; at += PAGE_BYTES) {
    if (Buffer.compare(new Uint8Array(buffer, at, PAGE_BYTES), ZEROS) !== 0) written += PAGE_BYTES;
  }
  return { written, size: buffer.byteLength };
}
