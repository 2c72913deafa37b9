#include "buffer.h"

enum { CHANNEL = 2, MAX_CHANNELS = 4 };

uint32_t buffer_element_bytes(const Buffer *buffer) {
  return buffer->type_bits / 8;
}

double buffer_elements(const Buffer *buffer) {
  double count = 1;
  for (int d = 0; d < buffer->dimensions; d++) count *= buffer->dim[d].extent;
  return count;
}

static double step_of(const Dimension *dimension) {
  return __builtin_fabs((double)dimension->stride);
}

static double reach_of(const Dimension *dimension) {
  return step_of(dimension) * (dimension->extent - 1);
}

// How many bytes the buffer reaches below its host, or above.
static double reach(const Buffer *buffer, bool downwards) {
  double elements = 0;
  for (int d = 0; d < buffer->dimensions; d++) {
    if ((buffer->dim[d].stride < 0) == downwards) elements += reach_of(&buffer->dim[d]);
  }
  return elements * buffer_element_bytes(buffer);
}

double buffer_first_byte(const Buffer *buffer) {
  return (double)(uintptr_t)buffer->host - reach(buffer, true);
}

double buffer_end_byte(const Buffer *buffer) {
  return (double)(uintptr_t)buffer->host + reach(buffer, false) + buffer_element_bytes(buffer);
}

bool buffer_spans_meet(const Buffer *a, const Buffer *b) {
  return buffer_elements(a) > 0 && buffer_elements(b) > 0 &&
         buffer_first_byte(a) < buffer_end_byte(b) && buffer_first_byte(b) < buffer_end_byte(a);
}

bool buffer_is_nested(const Buffer *buffer) {
  const Dimension *dim = buffer->dim;
  for (int d = 0; d < buffer->dimensions; d++) {
    double inside = 0;
    for (int other = 0; other < buffer->dimensions; other++) {
      if (other != d && step_of(&dim[other]) <= step_of(&dim[d])) inside += reach_of(&dim[other]);
    }
    if (dim[d].extent > 1 && step_of(&dim[d]) <= inside) return false;
  }
  return true;
}

uint8_t *buffer_element(const Buffer *buffer, uint32_t index) {
  uint32_t offset = 0; // A negative stride wraps round, as the address then does.
  for (int d = 0; d < buffer->dimensions; d++) {
    uint32_t extent = (uint32_t)buffer->dim[d].extent;
    offset += index % extent * (uint32_t)buffer->dim[d].stride;
    index /= extent;
  }
  return (uint8_t *)((uintptr_t)buffer->host + offset * buffer_element_bytes(buffer));
}

void buffer_make_dense(Buffer *buffer) {
  Dimension *dim = buffer->dim;
  bool is_interleaved = buffer->dimensions == CHANNEL + 1 && dim[CHANNEL].extent <= MAX_CHANNELS;
  uint32_t step = 1;
  for (int place = 0; place < buffer->dimensions; place++) {
    Dimension *next = &dim[is_interleaved ? (place + CHANNEL) % (CHANNEL + 1) : place];
    next->stride = (int32_t)step;
    if (next->extent > 0) step *= (uint32_t)next->extent;
  }
}
