// The allocator for the memory that the runtime and all generated modules share. Any thread may
// call it. Blocks are aligned to 64 bytes, and the 64 bytes on each side of one can be read.
#ifndef AMBRO_RUNTIME_HEAP_H
#define AMBRO_RUNTIME_HEAP_H

#include <stdint.h>

enum { HEAP_ALIGNMENT = 64 };

// Blocks that are freed together.
typedef struct {
  struct Block *first;
} BlockList;

// Both give NULL when the memory cannot grow enough.
void *heap_allocate(uint32_t bytes);
void *heap_allocate_in(BlockList *list, uint32_t bytes);

// Zeroed, and rounded up to a multiple of the alignment.
void *heap_allocate_zeroed(uint32_t bytes);

// V8 checks atomics and fills against the size that this thread last heard of, and it can hear late
// or never of another's growth. So a thread calls this before it uses what another has allocated.
void heap_catch_up(void);

// Takes the block out of its list, if it is in one. Ignores NULL.
void heap_free(void *address);
void heap_free_list(BlockList *list);

#endif
