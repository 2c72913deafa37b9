#ifndef SUPPORT_NUMBERS_H
#define SUPPORT_NUMBERS_H

#include <stdlib.h>

// The double nearest to a decimal number. In wasm the host reads it, since strtod is 7 KB gzipped.
#ifdef __wasm__
__attribute__((import_module("env"), import_name("read_number"))) double
read_number(const char *text);
#else
static inline double read_number(const char *text) {
  return strtod(text, NULL);
}
#endif

#endif
