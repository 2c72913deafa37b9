// A buffer, as generated code and the callers of an export see it.
#ifndef AMBRO_DESCRIPTOR_H
#define AMBRO_DESCRIPTOR_H

#include "../../src/abi.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
  int32_t min, extent, stride;
  uint32_t flags;
} Dimension;

// Field for field, this is halide_buffer_t. Callers rely on it, so it never changes.
typedef struct {
  uint64_t device;
  const void *device_interface;
  uint8_t *host;
  uint64_t flags;
  uint8_t type_code, type_bits;
  uint16_t type_lanes;
  int32_t dimensions;
  Dimension *dim;
  void *padding;
} Buffer;

_Static_assert(offsetof(Buffer, host) == DESCRIPTOR_HOST &&
                   offsetof(Buffer, type_code) == DESCRIPTOR_TYPE_CODE &&
                   offsetof(Buffer, type_bits) == DESCRIPTOR_TYPE_BITS &&
                   offsetof(Buffer, type_lanes) == DESCRIPTOR_TYPE_LANES &&
                   offsetof(Buffer, dimensions) == DESCRIPTOR_RANK &&
                   offsetof(Buffer, dim) == DESCRIPTOR_DIMENSIONS &&
                   sizeof(Buffer) == DESCRIPTOR_BYTES &&
                   offsetof(Dimension, extent) == DIMENSION_EXTENT &&
                   offsetof(Dimension, stride) == DIMENSION_STRIDE &&
                   sizeof(Dimension) == DIMENSION_BYTES,
               "generated code and the loader rely on this layout");

#endif
