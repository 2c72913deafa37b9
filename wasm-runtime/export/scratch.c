#include "scratch.h"

#include <stddef.h>

enum { PAGE_BYTES = 65536, LOW_MARGIN = 65536, HIGH_MARGIN = 64 };

// It lies just below the address that is given out.
typedef struct ScratchBlock {
  void *allocation;
  struct ScratchBlock *next;
  struct ScratchBlock **link; // what points to this block
} ScratchBlock;

double memory_bytes(void) {
  return (double)__builtin_wasm_memory_size(0) * PAGE_BYTES;
}

bool has_margins(double first_byte, double end_byte) {
  return first_byte >= LOW_MARGIN && end_byte + HIGH_MARGIN <= memory_bytes();
}

void *scratch_allocate(Scratch *scratch, double bytes) {
  double padded = bytes + sizeof(ScratchBlock) + SCRATCH_ALIGNMENT + HIGH_MARGIN;
  if (padded + LOW_MARGIN > UINT32_MAX) return NULL;
  void *allocation = host_malloc((uint32_t)padded);
  if (allocation && (uintptr_t)allocation < LOW_MARGIN) {
    host_free(allocation);
    allocation = host_malloc((uint32_t)padded + LOW_MARGIN);
  }
  if (!allocation) return NULL;

  uintptr_t start = (uintptr_t)allocation < LOW_MARGIN ? LOW_MARGIN : (uintptr_t)allocation;
  uintptr_t address = start + sizeof(ScratchBlock) + SCRATCH_ALIGNMENT - 1;
  ScratchBlock *block = (ScratchBlock *)(address - address % SCRATCH_ALIGNMENT) - 1;
  block->allocation = allocation;
  block->next = scratch->first;
  block->link = &scratch->first;
  if (block->next) block->next->link = &block->next;
  scratch->first = block;
  return block + 1;
}

void *scratch_allocate_zeroed(Scratch *scratch, uint32_t bytes) {
  void *address = scratch_allocate(scratch, bytes);
  if (address) __builtin_memset(address, 0, bytes);
  return address;
}

void scratch_free(void *address) {
  if (!address) return;
  ScratchBlock *block = (ScratchBlock *)address - 1;
  *block->link = block->next;
  if (block->next) block->next->link = block->link;
  host_free(block->allocation);
}

void scratch_free_all(Scratch *scratch) {
  while (scratch->first) scratch_free(scratch->first + 1);
}
