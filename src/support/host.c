#include "support/host.h"

#ifndef __wasm__
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double read_number(const char *text) {
  return strtod(text, NULL);
}

int write_number(char *text, char conversion, int precision, double value) {
  return snprintf(text, MAX_NUMBER_BYTES, conversion == 'f' ? "%.*f" : "%.*g", precision, value);
}

double milliseconds_now(void) {
  return (double)clock() * 1e3 / CLOCKS_PER_SEC;
}
#endif
