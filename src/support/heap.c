// The wasm build's allocator. No block outlives a call into the compiler, so memory is used again
// only once all blocks are free.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __wasm__
enum { PAGE_BYTES = 64 << 10, ALIGNMENT = 16 };

extern char __heap_base[]; // NOLINT: the linker's name

static size_t used_bytes;
static int live_blocks;

void *malloc(size_t size) {
  size_t start = ((size_t)__heap_base + used_bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  uint64_t end = (uint64_t)start + size;
  size_t pages = (size_t)(end / PAGE_BYTES) + 1;
  size_t held = __builtin_wasm_memory_size(0);
  if (pages > held && __builtin_wasm_memory_grow(0, pages - held) == SIZE_MAX) return NULL;
  used_bytes = (size_t)end - (size_t)__heap_base;
  live_blocks++;
  return (void *)start;
}

void free(void *block) {
  if (block && --live_blocks == 0) used_bytes = 0;
}

// For setjmp's table. The new block lies above the old, so all that is read is within the memory.
void *realloc(void *block, size_t size) {
  void *moved = malloc(size);
  if (moved && block) {
    memmove(moved, block, size);
    free(block);
  }
  return moved;
}
#endif
