#include <stdlib.h>

#include "support/compiler.h"
#include "support/diagnostics.h"
#include "support/limits.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

// Under the sanitizer a gap follows each allocation, and only the bytes asked for may be touched.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 32 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
enum { GAP_BYTES = 0 };
#endif

// Chunks grow with the arena, because each growth of a wasm memory may start a garbage collection.
enum { CHUNK_BYTES = 128 << 10, GROWTH_PERCENT = 12 };
enum { ALIGNMENT = 8 };

struct Chunk {
  _Alignas(ALIGNMENT) Chunk *previous;
};

// These take no memory to report.
static const Diagnostic too_large = {
    .code = "limit", .message = "limit error: compiling this program needs over 256 MB"};
static const Diagnostic no_memory = {
    .code = "memory", .message = "memory error: there is not enough memory to compile"};

static void add_chunk(Compiler *c, size_t size) {
  Arena *arena = &STATE(c)->arena;
  size_t bytes = MAX(size, CHUNK_BYTES + arena->total / 100 * GROWTH_PERCENT);
  bytes = MIN(bytes, MAX_ARENA_BYTES - arena->total);
  if (bytes < size) raise_error(c, &too_large);
  Chunk *chunk = malloc(sizeof(Chunk) + bytes);
  if (!chunk) raise_error(c, &no_memory);
  memset(chunk + 1, 0, bytes); // one instruction in wasm, where calloc has a loop
  chunk->previous = arena->chunks;
  arena->chunks = chunk;
  arena->next = (char *)(chunk + 1);
  arena->end = arena->next + bytes;
  arena->total += bytes;
  ASAN_POISON_MEMORY_REGION(arena->next, bytes);
}

void *allocate(Compiler *c, size_t size) {
  Arena *arena = &STATE(c)->arena;
  size_t padded = (size + GAP_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (!arena->next || padded > (size_t)(arena->end - arena->next)) add_chunk(c, padded);
  void *memory = arena->next;
  arena->next += padded;
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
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
