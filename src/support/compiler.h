// The state of one call into the compiler: its arena, its error exit and its expression table.
#ifndef SUPPORT_COMPILER_H
#define SUPPORT_COMPILER_H

#include <assert.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MIN(a, b) ((b) < (a) ? (b) : (a))
#define MAX(a, b) ((a) < (b) ? (b) : (a))

// Brings a struct of three words up to 16 bytes, which wasm copies with one load and one store.
// For those that are often passed by value, this makes the compiler smaller.
#define FOURTH_WORD int : (sizeof(void *) == 4 ? 32 : 0)

// A growable array in the arena. All zeros is an empty one.
#define ARRAY(T)                                                                                   \
  struct {                                                                                         \
    T *items;                                                                                      \
    int count, capacity;                                                                           \
    FOURTH_WORD;                                                                                   \
  }

// The value must not itself push to the same array.
#define PUSH(c, array, ...)                                                                        \
  do {                                                                                             \
    if ((array).count == (array).capacity)                                                         \
      (array).items = grow_array(c, (array).items, &(array).capacity, sizeof *(array).items);      \
    (array).items[(array).count] = (__VA_ARGS__);                                                  \
    (array).count++;                                                                               \
  } while (0)

#define NEW(c, T) ((T *)allocate(c, sizeof(T)))
#define NEW_ARRAY(c, T, count) ((T *)allocate(c, sizeof(T) * (size_t)(count)))

typedef struct Diagnostic Diagnostic;
typedef struct Chunk Chunk;

typedef struct {
  Chunk *chunks;
  char *next, *end;
  size_t total;
} Arena;

typedef struct {
  struct Expr **slots;
  uint32_t capacity, count;
} ExprTable;

typedef struct Compiler {
  Arena arena;
  int work; // spent so far: see work.h
  jmp_buf on_error;
  const Diagnostic *error;
  ARRAY(const Diagnostic *) warnings;
  ExprTable exprs;
  int table_count;
  // Named in a `limit` error that is raised too deep down to know what it is working on.
  const char *subject;
  const struct Span *subject_span; // or NULL
  // While defs expand, the innermost call that lies in the user's own text.
  const struct Span *call_site;
  // A schedule has failed for naming this, where the standard library might once have had it.
  const char *lost_stage;
} Compiler;

// The same compiler. In wasm there is only one, at a fixed address, so a function that reaches it
// only through here leaves its `c` unused, and Binaryen drops that argument from every call.
#ifdef __wasm__
extern Compiler only_compiler;
#define STATE(c) ((void)(c), &only_compiler)
#else
#define STATE(c) (c)
#endif

// Zeroed memory that lasts until free_arena.
void *allocate(Compiler *c, size_t size);
void *grow_array(Compiler *c, const void *items, int *capacity, size_t item_size);
void free_arena(Arena *arena);

static inline bool same_text(const char *a, const char *b) {
  return strcmp(a, b) == 0;
}

static inline uint32_t mix_hash(uint32_t hash, uint32_t word) {
  hash = (hash ^ word) * 0x9E3779B1U;
  return hash ^ (hash >> 15);
}

static inline bool is_power_of_two(int64_t n) {
  return n > 0 && (n & (n - 1)) == 0;
}

static inline int log2_floor(uint64_t n) {
  return 63 - __builtin_clzll(n);
}

static inline int64_t floor_div(int64_t a, int64_t positive) {
  return a / positive - (a % positive < 0);
}

#endif
