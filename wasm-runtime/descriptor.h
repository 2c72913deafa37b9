// A buffer, as generated code and the callers of an export see it.
#ifndef AMBRO_DESCRIPTOR_H
#define AMBRO_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_DIMENSIONS = 6 };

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

_Static_assert(offsetof(Buffer, host) == 12 && offsetof(Buffer, dim) == 32 && sizeof(Buffer) == 40,
               "generated code relies on this layout");

#endif
