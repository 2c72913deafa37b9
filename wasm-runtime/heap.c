// Blocks tile the heap, each behind a header that knows its neighbours' places, and an empty block
// closes it. Free blocks merge with their neighbours, and wait in one list per power of two.
#include "heap.h"

#include "journal.h"
#include "linkage.h"

#include <stdbool.h>
#include <stddef.h>

enum {
  HEADER_BYTES = HEAP_ALIGNMENT,
  PAGE_BYTES = 65536,
  MOST_PAGES = 65535, // so that the address past the end fits 32 bits
  LEAST_GROWTH_PAGES = 16,
  SIZE_CLASSES = 32,
};

typedef struct Block {
  uint32_t size;        // with the header
  uint32_t size_before; // of the neighbour below, or 0 in the first block
  uint32_t is_free;
  struct Block *next;  // in its size class if free, else in its owner's list
  struct Block **link; // what points to this block, or NULL if it is in no list
} Block;

static BlockList size_classes[SIZE_CLASSES];
static Block *closing_block;

static Block *block_at(uintptr_t address) {
  return (Block *)address;
}

static Block *above(Block *block) {
  return block_at((uintptr_t)block + block->size);
}

static Block *free_block_below(Block *block) {
  Block *below = block_at((uintptr_t)block - block->size_before);
  return below != block && below->is_free ? below : NULL;
}

static int size_class(uint32_t size) {
  return SIZE_CLASSES - 1 - __builtin_clz(size);
}

static void join_list(BlockList *list, Block *block) {
  CHANGE(block->next, list->first);
  CHANGE(block->link, &list->first);
  if (list->first) CHANGE(list->first->link, &block->next);
  CHANGE(list->first, block);
}

static void leave_list(Block *block) {
  if (!block->link) return;
  CHANGE(*block->link, block->next);
  if (block->next) CHANGE(block->next->link, block->link);
  CHANGE(block->link, NULL);
}

static void resize(Block *block, uint32_t size) {
  CHANGE(block->size, size);
  CHANGE(above(block)->size_before, size);
}

static Block *start_block(uintptr_t address) {
  Block *block = block_at(address);
  CHANGE(block->size, 0);
  CHANGE(block->is_free, false);
  CHANGE(block->link, NULL);
  return block;
}

// Gives the free block that `block` has become part of.
static Block *release(Block *block) {
  leave_list(block);
  Block *upper = above(block);
  if (upper->is_free) {
    leave_list(upper);
    resize(block, block->size + upper->size);
  }
  Block *lower = free_block_below(block);
  if (lower) {
    leave_list(lower);
    resize(lower, lower->size + block->size);
    block = lower;
  }
  CHANGE(block->is_free, true);
  join_list(&size_classes[size_class(block->size)], block);
  return block;
}

static Block *find_free(uint32_t size) {
  for (int i = size_class(size); i < SIZE_CLASSES; i++) {
    for (Block *block = size_classes[i].first; block; block = block->next) {
      if (block->size >= size) return block;
    }
  }
  return NULL;
}

static bool add_pages(uint32_t pages) {
  uint32_t present = ((uintptr_t)closing_block + HEADER_BYTES) / PAGE_BYTES;
  return present + pages <= MOST_PAGES && __builtin_wasm_memory_grow(0, pages) != SIZE_MAX;
}

// Gives a free block of at least `size` at the top of the heap.
static Block *grow(uint32_t size) {
  if (!closing_block) {
    // The linker leaves the end of the memory unused.
    CHANGE(closing_block, start_block(__builtin_wasm_memory_size(0) * PAGE_BYTES - HEADER_BYTES));
  }
  Block *top = free_block_below(closing_block);
  uint32_t missing = size - (top ? top->size : 0);
  uint32_t pages = (missing - 1) / PAGE_BYTES + 1;
  if (pages < LEAST_GROWTH_PAGES && add_pages(LEAST_GROWTH_PAGES)) {
    pages = LEAST_GROWTH_PAGES;
  } else if (!add_pages(pages)) {
    return NULL;
  }
  Block *added = closing_block;
  CHANGE(closing_block, start_block((uintptr_t)added + pages * PAGE_BYTES));
  resize(added, pages * PAGE_BYTES);
  return release(added);
}

static void take(Block *block, uint32_t size) {
  leave_list(block);
  CHANGE(block->is_free, false);
  uint32_t spare = block->size - size;
  if (spare == 0) return;
  Block *rest = start_block((uintptr_t)block + size);
  resize(block, size);
  resize(rest, spare);
  release(rest);
}

static uint32_t round_up(uint32_t bytes) {
  return (bytes + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT * HEAP_ALIGNMENT;
}

void heap_catch_up(void) {
  if ((uintptr_t)closing_block / PAGE_BYTES >= __builtin_wasm_memory_size(0))
    __builtin_wasm_memory_grow(0, 0);
}

static void lock_heap(void) {
  journal_open();
  heap_catch_up();
}

void *heap_allocate_in(BlockList *list, uint32_t bytes) {
  if (bytes > (uint32_t)MOST_PAGES * PAGE_BYTES) return NULL;
  uint32_t size = HEADER_BYTES + round_up(bytes);
  lock_heap();
  Block *block = find_free(size);
  if (!block) block = grow(size);
  if (block) take(block, size);
  if (block && list) join_list(list, block);
  journal_close();
  return block ? (char *)block + HEADER_BYTES : NULL;
}

void *EXPORT(heap_allocate)(uint32_t bytes) {
  return heap_allocate_in(NULL, bytes);
}

void *EXPORT(heap_allocate_zeroed)(uint32_t bytes) {
  void *block = heap_allocate(bytes);
  return block ? __builtin_memset(block, 0, round_up(bytes)) : NULL;
}

void EXPORT(heap_free)(void *address) {
  if (!address) return;
  lock_heap();
  release(block_at((uintptr_t)address - HEADER_BYTES));
  journal_close();
}

void heap_free_list(BlockList *list) {
  lock_heap();
  while (list->first) {
    release(list->first);
    journal_commit();
  }
  journal_close();
}
