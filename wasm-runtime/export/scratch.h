// Memory for one call, from the host's allocator, in places where kernels can use it.
#ifndef AMBRO_EXPORT_SCRATCH_H
#define AMBRO_EXPORT_SCRATCH_H

#include <stdbool.h>
#include <stdint.h>

#include "../linkage.h"

enum { SCRATCH_ALIGNMENT = 64 };

void *IMPORT(host_malloc)(uint32_t bytes);
void IMPORT(host_free)(void *address);

// Blocks that are freed together.
typedef struct {
  struct ScratchBlock *first;
} Scratch;

double memory_bytes(void);

// Whether these bytes are as far from both ends of the memory as docs/abi.md asks.
bool has_margins(double first_byte, double end_byte);

// Gives an aligned block that has its margins, or NULL.
void *scratch_allocate(Scratch *scratch, double bytes);
void *scratch_allocate_zeroed(Scratch *scratch, uint32_t bytes);

// Ignores NULL.
void scratch_free(void *address);
void scratch_free_all(Scratch *scratch);

#endif
