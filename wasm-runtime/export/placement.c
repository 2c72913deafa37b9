// Where the kernel finds each buffer: in place if it can, else in a copy with the same strides.
#include "call.h"

static bool is_empty(const Buffer *buffer) {
  return buffer_elements(buffer) == 0;
}

static double span_bytes(const Buffer *buffer) {
  return buffer_end_byte(buffer) - buffer_first_byte(buffer);
}

static double used_bytes(const Buffer *buffer) {
  return buffer_elements(buffer) * buffer_element_bytes(buffer);
}

static uint8_t *lowest_of(const Buffer *buffer) {
  return (uint8_t *)(uintptr_t)buffer_first_byte(buffer);
}

static bool is_in_memory(const Buffer *buffer) {
  return is_empty(buffer) || (buffer->host && buffer_first_byte(buffer) > 0 &&
                              buffer_end_byte(buffer) <= memory_bytes());
}

static bool meets_an_output(const Call *call, uint32_t index) {
  for (uint32_t i = call->input_count; i < call->port_count; i++) {
    if (i != index && buffer_spans_meet(call->ports[index].given, call->ports[i].given))
      return true;
  }
  return false;
}

// Sets a bit for each byte of `buffer` that lies in the span of `map`. Gives false if one was set.
static bool mark(uint8_t *bits, const Buffer *map, const Buffer *buffer) {
  uint32_t count = (uint32_t)buffer_elements(buffer);
  uint32_t span = (uint32_t)span_bytes(map);
  uintptr_t lowest = (uintptr_t)lowest_of(map);
  for (uint32_t index = 0; index < count; index++) {
    uint32_t first = (uintptr_t)buffer_element(buffer, index) - lowest;
    for (uint32_t at = first; at != first + buffer_element_bytes(buffer); at++) {
      if (at >= span) continue;
      if (bits[at / 8] >> at % 8 & 1) return false;
      bits[at / 8] |= 1 << at % 8;
    }
  }
  return true;
}

// Against itself and the outputs before it. Where the strides leave doubt, each byte is looked at.
static int32_t check_output_apart(Call *call, uint32_t index) {
  const Buffer *output = call->ports[index].given;
  if (is_empty(output) || (buffer_is_nested(output) && !meets_an_output(call, index)))
    return CODE_OK;
  if (used_bytes(output) > span_bytes(output)) return CODE_OVERLAP;
  uint8_t *bits = scratch_allocate_zeroed(&call->scratch, (uint32_t)(span_bytes(output) / 8) + 1);
  if (!bits) return CODE_MEMORY;
  for (uint32_t i = call->input_count; i <= index; i++) {
    const Buffer *other = call->ports[i].given;
    if (buffer_spans_meet(output, other) && !mark(bits, output, other)) return CODE_OVERLAP;
  }
  scratch_free(bits);
  return CODE_OK;
}

static bool place(Call *call, uint32_t index) {
  const Buffer *given = call->ports[index].given;
  Buffer *own = &call->ports[index].own;
  if (is_empty(given)) {
    // A kernel may still load from it, and discard the value.
    own->host = scratch_allocate(&call->scratch, SCRATCH_ALIGNMENT);
    return own->host;
  }
  bool is_input = index < call->input_count;
  bool is_overwritten = is_input && meets_an_output(call, index);
  if (!is_overwritten && has_margins(buffer_first_byte(given), buffer_end_byte(given))) return true;
  uint8_t *copy = scratch_allocate(&call->scratch, span_bytes(given));
  if (!copy) return false;
  if (is_input) __builtin_memcpy(copy, lowest_of(given), (uint32_t)span_bytes(given));
  own->host = copy + ((uintptr_t)given->host - (uintptr_t)lowest_of(given));
  return true;
}

int32_t place_buffers(Call *call) {
  for (uint32_t i = 0; i < call->port_count; i++) {
    if (!is_in_memory(call->ports[i].given)) return CODE_HOST;
  }
  for (uint32_t i = call->input_count; i < call->port_count; i++) {
    int32_t code = check_output_apart(call, i);
    if (code != CODE_OK) return code;
  }
  for (uint32_t i = 0; i < call->port_count; i++) {
    if (!place(call, i)) return CODE_MEMORY;
  }
  return CODE_OK;
}

// The gaps between an output's elements are not ours to write.
static void copy_elements(const Buffer *target, const Buffer *source) {
  if (used_bytes(target) == span_bytes(target)) {
    __builtin_memcpy(lowest_of(target), lowest_of(source), (uint32_t)span_bytes(target));
    return;
  }
  uint32_t count = (uint32_t)buffer_elements(target);
  for (uint32_t index = 0; index < count; index++) {
    __builtin_memcpy(buffer_element(target, index), buffer_element(source, index),
                     buffer_element_bytes(target));
  }
}

void deliver_outputs(const Call *call) {
  for (uint32_t i = call->input_count; i < call->port_count; i++) {
    const Port *port = &call->ports[i];
    if (port->own.host != port->given->host && !is_empty(port->given))
      copy_elements(port->given, &port->own);
  }
}
