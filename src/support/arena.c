#include <stdlib.h>

#include "support/compiler.h"
#include "support/diagnostics.h"

#ifdef __SANITIZE_ADDRESS__
enum {
  CHUNK_BYTES = 1,
  GROWTH_PERCENT = 0
}; // a chunk for each allocation, so that the sanitizer sees its ends
#else
// Chunks grow with the arena, because each growth of a wasm memory may start a garbage collection.
enum { CHUNK_BYTES = 128 << 10, GROWTH_PERCENT = 12 };
#endif

enum { MAX_ARENA_BYTES = 256 << 20, ALIGNMENT = 8 };

struct Chunk {
  _Alignas(ALIGNMENT) Chunk *previous;
};

// These take no memory to report.
static const Diagnostic too_large = {
    .code = "limit", .message = "limit error: compiling this program needs over 256 MB"};
static const Diagnostic no_memory = {
    .code = "memory", .message = "memory error: there is not enough memory to compile"};

static void add_chunk(Compiler *c, size_t size) {
  Arena *arena = &c->arena;
  size_t bytes = MAX(size, CHUNK_BYTES + arena->total / 100 * GROWTH_PERCENT);
  bytes = MIN(bytes, MAX_ARENA_BYTES - arena->total);
  if (bytes < size) raise_error(c, &too_large);
  Chunk *chunk = calloc(1, sizeof(Chunk) + bytes);
  if (!chunk) raise_error(c, &no_memory);
  chunk->previous = arena->chunks;
  arena->chunks = chunk;
  arena->next = (char *)(chunk + 1);
  arena->end = arena->next + bytes;
  arena->total += bytes;
}

void *allocate(Compiler *c, size_t size) {
  Arena *arena = &c->arena;
  size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (!arena->next || size > (size_t)(arena->end - arena->next)) add_chunk(c, size);
  void *memory = arena->next;
  arena->next += size;
  return memory;
}

void *grow_array(Compiler *c, const void *items, int *capacity, size_t item_size) {
  int larger = MAX(4, 2 * *capacity);
  void *grown = allocate(c, (size_t)larger * item_size);
  if (items) memcpy(grown, items, (size_t)*capacity * item_size);
  *capacity = larger;
  return grown;
}

void free_arena(Arena *arena) {
  while (arena->chunks) {
    Chunk *previous = arena->chunks->previous;
    free(arena->chunks);
    arena->chunks = previous;
  }
  *arena = (Arena){0};
}
