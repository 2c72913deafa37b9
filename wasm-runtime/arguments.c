// The arguments of one run, as docs/abi.md lays them out: slots, and behind them the descriptors.
#include "descriptor.h"
#include "heap.h"
#include "linkage.h"

#include <stddef.h>

enum { FINDING_COUNT = 32 };

typedef struct {
  Buffer buffer;
  Dimension dim[MAX_DIMENSIONS];
} Descriptor;

typedef union {
  Buffer *buffer;
  uint64_t param;
} Slot;

// Gives NULL if there is no memory. The result goes back through heap_free.
Slot *EXPORT(arguments_create)(uint32_t buffer_count, uint32_t param_count) {
  uint32_t slot_count = buffer_count + param_count;
  Slot *slots = heap_allocate_zeroed(slot_count * sizeof(Slot) + buffer_count * sizeof(Descriptor));
  if (!slots) return NULL;
  Descriptor *descriptors = (Descriptor *)(slots + slot_count);
  for (uint32_t i = 0; i < buffer_count; i++) {
    descriptors[i].buffer.dim = descriptors[i].dim;
    slots[i].buffer = &descriptors[i].buffer;
  }
  return slots;
}

// Gives the buffer's dimensions, for the caller to fill in.
Dimension *EXPORT(arguments_describe)(Slot *slots, uint32_t index, uint8_t type_code,
                                      uint8_t type_bits, int32_t dimensions) {
  Buffer *buffer = slots[index].buffer;
  buffer->type_code = type_code;
  buffer->type_bits = type_bits;
  buffer->type_lanes = 1;
  buffer->dimensions = dimensions;
  return buffer->dim;
}

void EXPORT(arguments_place)(Slot *slots, uint32_t index, uint8_t *host) {
  slots[index].buffer->host = host;
}

// One area serves every guard, since only the calling thread runs them and it reads them at once.
double *EXPORT(arguments_findings)(void) {
  static double findings[FINDING_COUNT];
  return findings;
}
