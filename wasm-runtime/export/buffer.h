// Arithmetic on the addresses of the descriptors that an exported module takes.
#ifndef AMBRO_EXPORT_BUFFER_H
#define AMBRO_EXPORT_BUFFER_H

#include "descriptor.h"

#include <stdbool.h>
#include <stdint.h>

// These count in doubles, which no descriptor can overflow and which hold any address exactly.
double buffer_elements(const Buffer *buffer);
double buffer_first_byte(const Buffer *buffer);
double buffer_end_byte(const Buffer *buffer);

uint32_t buffer_element_bytes(const Buffer *buffer);

// Whether the stretches from each buffer's lowest byte to its highest meet.
bool buffer_spans_meet(const Buffer *a, const Buffer *b);

// Whether each stride steps over all the smaller ones, so that no two elements can coincide.
bool buffer_is_nested(const Buffer *buffer);

// Elements are numbered with the first dimension innermost.
uint8_t *buffer_element(const Buffer *buffer, uint32_t index);

// Gives the buffer the strides of one of the library's results.
void buffer_make_dense(Buffer *buffer);

#endif
